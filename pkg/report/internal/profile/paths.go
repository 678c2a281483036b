package profile

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/pkg/internal/stackset"
	"github.com/hotasm/hotasm/pkg/record"
)

// The frames that stand for no code.
const (
	Truncated     = "[truncated]"
	VirtualThread = "[virtual thread]"
)

// SourceMarker is the source of the frames that stand for no code.
const SourceMarker record.Source = "marker"

// A Method is a Java method in all its compilations, a stub or a native function.
// A process has one for each name.
type Method struct {
	Owner      // its source is SourceJava for a Java method
	IsOwn bool // it is the user's, rather than the JDK's or a well-known framework's

	index int32 // among the process's methods
}

// A Frame is a method as it was written, at one of its lines.
type Frame struct {
	*Method
	Line int // 0 if not known
}

// An Activation is a frame of the machine's stack. It holds several methods where they were inlined.
type Activation struct {
	Frames []Frame // outermost first; none for the root of a whole stack
	Source record.Source
	Block  *Block      // nil if the input has none for it
	Addr   record.Addr // inside the call, or of the sampled instruction; 0 if not known

	latest *Innermost // of its latest node, which the next one mostly shares
}

// A Node is an activation and, through Parent, all its callers.
type Node struct {
	*Activation
	*Innermost
	Parent *Node // nil for a root
	index  int32 // among the process's nodes
}

// Innermost is the innermost frames at or above a node: any Java frame, one that has
// a line, and one of the user's. Each is zero if there is none.
type Innermost struct{ Java, Lined, Own Frame }

// A Path is some samples with their whole stack. Without recorded stacks, that is
// one activation. A sample in the interpreter ends in the method that was being run.
type Path struct {
	*Node            // of the sampled instruction, whose Block is never nil
	TID   record.TID // 0 if not known
	Count
	Event int
}

// AddTo adds the path's samples to w.
func (p *Path) AddTo(w *Weight) { w.addCount(p.Event, p.Count) }

// Paths returns every sample of p.Blocks once. They are shared, and must not be changed.
func (p *Process) Paths() []Path {
	all := p.all.paths()
	if len(p.Blocks) == len(p.all.Blocks) {
		return all
	}
	chosen := map[*Block]bool{}
	for _, b := range p.Blocks {
		chosen[b] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(path Path) bool { return !chosen[path.Block] })
}

// DecodeStacks finds the [Block.Stacks] of all sampled code, on all cores.
func (p *Process) DecodeStacks() { p.all.decodeStacks() }

type pathFinder struct {
	*Process
	isOwn   func(method string) bool
	methods map[string]*Method
	nodes   []*Node // of the recorded tree
	absent  *Node   // the root of the samples that have no stack
	found   []Path
	store   []Node
}

func (p *Process) findPaths() []Path {
	f := &pathFinder{Process: p, isOwn: p.ownMethods(), methods: map[string]*Method{}}
	f.absent = f.root(p.HasStacks(), false)
	// The sites need to know which scopes of the sampled code are misplaced.
	p.DecodeStacks()
	sites := make([]*Activation, len(p.recorded.Sites))
	for i, site := range p.recorded.Sites {
		sites[i] = f.siteActivation(site)
	}
	f.nodes = make([]*Node, 0, len(p.recorded.Nodes))
	for _, n := range p.recorded.Nodes {
		if n.ParentIndex == stackset.None {
			root := p.recorded.Record(n)
			f.nodes = append(f.nodes, f.root(root.Cut != "", root.Virtual))
		} else {
			f.nodes = append(f.nodes, f.newNode(f.nodes[n.ParentIndex], sites[n.SiteIndex]))
		}
	}
	for _, b := range p.Blocks {
		f.addBlock(b)
	}
	p.recorded.methodCount = len(f.methods)
	return f.found
}

func (f *pathFinder) newNode(parent *Node, a *Activation) *Node {
	in := *parent.Innermost
	for _, frame := range a.Frames {
		if frame.Source != SourceJava {
			continue
		}
		in.Java = frame
		if frame.Line > 0 {
			in.Lined = frame
		}
		if frame.IsOwn {
			in.Own = frame
		}
	}
	if in == *parent.Innermost {
		a.latest = parent.Innermost
	} else if a.latest == nil || in != *a.latest {
		a.latest = new(in)
	}
	return f.add(Node{Activation: a, Innermost: a.latest, Parent: parent})
}

func (f *pathFinder) method(o Owner) *Method {
	m := f.methods[o.Name]
	if m == nil {
		o.Reason = ""
		m = &Method{Owner: o, IsOwn: o.Source == SourceJava && f.isOwn(o.Name), index: int32(len(f.methods))}
		f.methods[o.Name] = m
	}
	return m
}

func (f *pathFinder) root(cut, virtual bool) *Node {
	a := &Activation{Source: SourceMarker}
	if cut {
		a.Frames = append(a.Frames, Frame{Method: f.method(Owner{Source: SourceMarker, Name: Truncated})})
	}
	if virtual {
		a.Frames = append(a.Frames, Frame{Method: f.method(Owner{Source: SourceMarker, Name: VirtualThread})})
	}
	return f.add(Node{Activation: a, Innermost: new(Innermost)})
}

// add numbers a node, and stores it with many others, since there is one for each frame of each stack.
func (f *pathFinder) add(n Node) *Node {
	if len(f.store) == cap(f.store) {
		f.store = make([]Node, 0, min(16+2*cap(f.store), 4096))
	}
	n.index = f.recorded.nodeCount
	f.recorded.nodeCount++
	f.store = append(f.store, n)
	return &f.store[len(f.store)-1]
}

func (f *pathFinder) javaFrames(stack Stack) []Frame {
	frames := make([]Frame, 0, len(stack))
	for _, at := range slices.Backward(stack) {
		if trueLine := f.profile.opts.TrueLine; trueLine != nil {
			at.Line = trueLine(at.Method, at.Line)
		}
		frames = append(frames, Frame{f.method(Owner{Source: SourceJava, Name: at.Method}), max(at.Line, 0)})
	}
	return frames
}

func (f *pathFinder) siteActivation(site *record.Site) *Activation {
	a := &Activation{Source: cmp.Or(site.Source, record.SourceUnknown), Addr: site.Addr, Frames: f.javaFrames(site.Java)}
	if site.Code != "" {
		a.Block = f.recorded.code[site.Code]
	}
	switch {
	case len(site.Java) > 0 && a.Block != nil && len(a.Block.Hits) > 0: // The kernel may have interrupted it anywhere.
		a.Frames = f.javaFrames(a.Block.trusted(site.Java))
	case len(site.Java) > 0:
	case a.Source == record.SourceInterpreter: // the codelet that a call returns to says nothing of the method
		a.Frames = []Frame{{Method: f.method(Owner{Source: a.Source, Name: "[interpreter]"})}}
	case a.Block != nil:
		a.Frames = []Frame{{Method: f.method(a.Block.ownerOf(record.Position{Method: a.Block.Name}))}}
	default:
		a.Frames = []Frame{{Method: f.method(ownerOf(&record.Hit{Source: site.Source, Symbol: site.Symbol, Module: site.Module}))}}
	}
	return a
}

func (f *pathFinder) addBlock(b *Block) {
	stacked := slices.SortedFunc(slices.Values(b.stacked), func(x, y stackedHit) int {
		return cmp.Or(cmp.Compare(x.addr, y.addr), cmp.Compare(x.node, y.node), cmp.Compare(x.tid, y.tid), cmp.Compare(x.event, y.event))
	})
	for i, hit := range b.Hits {
		leaf := &Activation{Source: b.Source, Block: b, Addr: hit.Addr}
		if b.IsJava() {
			leaf.Frames = f.javaFrames(b.Stacks()[i])
		} else {
			leaf.Frames = []Frame{{Method: f.method(b.Owner)}}
		}
		rest := slices.Clone(hit.Weight)
		for ; len(stacked) > 0 && stacked[0].addr == hit.Addr; stacked = stacked[1:] {
			h := stacked[0]
			f.found = append(f.found, Path{f.leafNode(f.nodes[h.node], leaf), h.tid, h.Count, h.event})
			rest[h.event].Samples -= h.Samples
			rest[h.event].Period -= h.Period
		}
		for event, count := range rest {
			if count.Samples > 0 {
				f.found = append(f.found, Path{f.newNode(f.absent, leaf), 0, count, event})
			}
		}
	}
}

func (f *pathFinder) leafNode(caller *Node, leaf *Activation) *Node {
	if leaf.Source != record.SourceInterpreter || caller.Source != record.SourceInterpreter || caller.Frames[0].Source != SourceJava {
		return f.newNode(caller, leaf)
	}
	interpreted := *leaf
	interpreted.Frames = caller.Frames
	return f.newNode(caller.Parent, &interpreted)
}
