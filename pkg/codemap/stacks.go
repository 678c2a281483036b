package codemap

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/pkg/internal/stackset"
	"github.com/hotasm/hotasm/pkg/internal/words"
	"github.com/hotasm/hotasm/pkg/record"
)

// stacks is a process's call tree, and the use that the kept samples make of it.
type stacks struct {
	*stackset.Tree
	pid record.PID // that the records have; 0 if the trace gave none

	// isChain reports whether another sampler made the stacks by following frame pointers.
	isChain           bool
	keepsFramePointer bool // compiled Java code does

	lastUse []use // by node
	shares  map[shareKey]*share
	missing int64 // samples whose stack is not in the input

	callers []*caller // by site; nil for one that no kept sample has
	needed  []bool    // by node: a hit leads to it
	cutRoot map[record.Cut]record.StackID
}

// A use is when a node or a site was last on a kept sample's stack.
type use struct {
	used bool
	last record.Micros
}

func (u *use) add(other use) {
	if other.used && (!u.used || other.last > u.last) {
		*u = other
	}
}

type shareKey struct {
	tally *tally
	node  int32
	tid   record.TID
}

// A share is the part of a tally that has one stack and thread.
type share struct {
	shareKey
	stack   record.StackID // as it is written
	samples int64
	period  uint64
	next    *share
}

func (in *inputs) stacksOf(pid record.PID) *stackset.Set {
	if in.stacks[pid] == nil {
		in.stacks[pid] = new(stackset.Set)
	}
	return in.stacks[pid]
}

// linkStacks gives p its call tree. One that is malformed costs the stacks, but not the samples.
func (in *inputs) linkStacks(p *process) {
	pid := p.pid
	if in.stacks[pid] == nil {
		pid = 0
	}
	tree, err := cmp.Or(in.stacks[pid], new(stackset.Set)).Link()
	if err != nil {
		in.out.Partialf("the stacks of process %d are left out: %v", p.pid, err)
		return
	}
	p.stacks = &stacks{Tree: tree, pid: pid, lastUse: make([]use, len(tree.Nodes)), shares: map[shareKey]*share{}, cutRoot: map[record.Cut]record.StackID{}}
	p.stacks.isChain = !in.unwound && !slices.ContainsFunc(tree.Sites, func(s *record.Site) bool { return s.Source != "" })
	for _, jvm := range in.jvms {
		on, off := strings.LastIndex(jvm.Options, "-XX:+PreserveFramePointer"), strings.LastIndex(jvm.Options, "-XX:-PreserveFramePointer")
		if jvm.PID == p.pid && on > off {
			p.stacks.keepsFramePointer = true
		}
	}
}

// count notes the stack of a sample that went to t.
func (st *stacks) count(t *tally, s sample) {
	node := st.Index(s.stack)
	if node == stackset.None || s.series.stackPID != st.pid && st.pid != 0 {
		st.missing++
		return
	}
	st.lastUse[node].add(use{true, s.time})
	key := shareKey{t, node, s.series.tid}
	sh := st.shares[key]
	if sh == nil {
		sh = &share{shareKey: key, stack: s.stack, next: t.shares}
		st.shares[key], t.shares = sh, sh
	}
	sh.samples++
	sh.period += s.period
}

// settleStacks names the sites of the kept samples, and cuts their stacks where
// a caller is not certain. Ids stay, so that the outputs of two runs can be joined.
func (in *inputs) settleStacks(p *process) error {
	st := p.stacks
	if st == nil {
		return nil
	}
	if st.missing > 0 {
		in.out.Warnf(p.pid, "the input lacks the stacks of %s; a filter before sample-map has to pass stack and site records on", words.Counted(st.missing, "sample"))
	}
	if len(st.shares) == 0 {
		return nil
	}
	if err := in.nameSites(p, st.siteUses()); err != nil {
		return err
	}
	st.needed = make([]bool, len(st.Nodes))
	for _, sh := range st.shares {
		if cut := st.cutAtLeaf(p, sh); cut != "" {
			sh.stack = st.rootFor(cut)
		} else {
			st.needed[sh.node] = true
		}
	}
	for i, node := range slices.Backward(st.Nodes) {
		if !st.needed[i] || node.ParentIndex == stackset.None {
			continue
		}
		if c := st.callers[node.SiteIndex]; !c.unsure {
			c.written = true
			if st.breaksChain(c.block) {
				st.Nodes[i].Parent = st.rootFor(record.CutChain)
			} else {
				st.needed[node.ParentIndex] = true
			}
		}
	}
	return nil
}

func (st *stacks) siteUses() []use {
	uses := make([]use, len(st.Sites))
	for i, node := range slices.Backward(st.Nodes) {
		if node.ParentIndex != stackset.None {
			st.lastUse[node.ParentIndex].add(st.lastUse[i])
			uses[node.SiteIndex].add(st.lastUse[i])
		}
	}
	return uses
}

// trusted returns a node, or a root in its place if its own site cannot be believed.
func (st *stacks) trusted(node stackset.Node) record.Stack {
	switch {
	case node.ParentIndex == stackset.None || !st.callers[node.SiteIndex].unsure:
		return st.Record(node)
	case st.isChain:
		return record.Stack{ID: node.ID, Cut: record.CutChain}
	}
	return record.Stack{ID: node.ID, Cut: record.CutUnreadable}
}

// cutRoots are the reasons for which sample-map adds a root.
var cutRoots = []record.Cut{record.CutChain, record.CutCallee}

// rootFor returns a root whose id the input does not use.
func (st *stacks) rootFor(cut record.Cut) record.StackID {
	if st.cutRoot[cut] == 0 {
		id := record.StackID(len(st.Nodes) + 1 + slices.Index(cutRoots, cut))
		for st.Index(id) != stackset.None {
			id += record.StackID(len(cutRoots))
		}
		st.cutRoot[cut] = id
	}
	return st.cutRoot[cut]
}

func (p *process) writeStacks(out *record.Writer) {
	st := p.stacks
	if st == nil {
		return
	}
	for _, c := range st.callers {
		if c != nil && c.written {
			c.PID = p.pid
			out.Write(&c.Site)
			if c.block != nil {
				c.block.calls = true
			}
		}
	}
	for _, cut := range cutRoots {
		if id := st.cutRoot[cut]; id != 0 {
			out.Write(&record.Stack{PID: p.pid, ID: id, Cut: cut})
		}
	}
	var stack record.Stack
	for i, needed := range st.needed {
		if needed {
			stack = st.trusted(st.Nodes[i])
			stack.PID = p.pid
			out.Write(&stack)
		}
	}
}

// appendShares appends a hit for each stack and thread of t, and one for its samples that have no stack.
func (t *tally) appendShares(hits []record.Hit, whole record.Hit) []record.Hit {
	for sh := t.shares; sh != nil; sh = sh.next {
		hit := whole
		hit.Stack, hit.TID, hit.Samples, hit.Period = sh.stack, sh.tid, sh.samples, sh.period
		hits = append(hits, hit)
		whole.Samples, whole.Period = whole.Samples-sh.samples, whole.Period-sh.period
	}
	if whole.Samples > 0 {
		hits = append(hits, whole)
	}
	return hits
}
