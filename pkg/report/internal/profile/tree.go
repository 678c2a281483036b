package profile

import (
	"cmp"
	"slices"
	"strings"
)

// A Branch is a method under one chain of callers, whatever their lines and compilations.
type Branch struct {
	*Method     // nil for the root
	Self, Total Weight
	Children    []*Branch // hottest first

	parent *Branch
}

// coldMethods stands for the methods that an outline leaves out, and all that they call.
var coldMethods = &Method{Owner: Owner{Source: SourceMarker}}

// A merger joins paths into a tree of branches.
type merger struct {
	branches []*Branch        // each after its parent; the first is the root
	store    []Branch         // where the next ones are kept
	children map[edge]*Branch // those past a parent's first few
	brief    bool             // see [Process.Outline]
	cold     []bool           // by method: it gets no branch; nil if all do

	// Most nodes are reached in one way only, which is kept by their index.
	first  []mergedAs
	others map[mergedNode]*Branch
}

type edge struct {
	parent *Branch
	method *Method
}

type mergedNode struct {
	top      *Branch
	node     *Node
	fromJava bool // the frames before the first Java method are left out
}

type mergedAs struct {
	mergedNode
	branch *Branch
}

// newMerger also returns the paths to merge.
func (p *Process) newMerger(brief bool) (*merger, []Path) {
	paths := p.Paths()
	return &merger{
		branches: []*Branch{{}}, children: map[edge]*Branch{}, brief: brief,
		first: make([]mergedAs, p.recorded.nodeCount), others: map[mergedNode]*Branch{},
	}, paths
}

func (m *merger) child(parent *Branch, method *Method) *Branch {
	const few = 8
	if m.brief && (parent.Method == method || parent.Method == coldMethods) {
		return parent
	}
	for _, b := range parent.Children[:min(few, len(parent.Children))] {
		if b.Method == method {
			return b
		}
	}
	if len(parent.Children) < few {
		return m.add(parent, method)
	}
	if m.children[edge{parent, method}] == nil {
		m.children[edge{parent, method}] = m.add(parent, method)
	}
	return m.children[edge{parent, method}]
}

func (m *merger) add(parent *Branch, method *Method) *Branch {
	if len(m.store) == 0 {
		m.store = make([]Branch, min(len(m.branches), 4096))
	}
	b := &m.store[0]
	b.Method, b.parent, m.store = method, parent, m.store[1:]
	m.branches, parent.Children = append(m.branches, b), append(parent.Children, b)
	return b
}

func (m *merger) branchOf(at mergedNode) *Branch {
	node := at.node
	if node == nil {
		return at.top
	}
	first := &m.first[node.index]
	if first.mergedNode == at {
		return first.branch
	}
	if first.branch != nil && m.others[at] != nil {
		return m.others[at]
	}
	b := m.branchOf(mergedNode{at.top, node.Parent, at.fromJava})
	if !at.fromJava || node.Java.Method != nil || node.Parent == nil {
		for _, frame := range node.Frames {
			if m.cold != nil && m.cold[frame.index] {
				frame.Method = coldMethods
			}
			b = m.child(b, frame.Method)
		}
	}
	if first.branch == nil {
		*first = mergedAs{at, b}
	} else {
		m.others[at] = b
	}
	return b
}

func (m *merger) finish() *Branch {
	for _, b := range slices.Backward(m.branches) {
		b.Total.Add(b.Self)
		if b.parent != nil {
			b.parent.Total.Add(b.Total)
		}
		b.Children = slices.DeleteFunc(b.Children, func(child *Branch) bool { return child.Method == coldMethods })
		slices.SortFunc(b.Children, func(x, y *Branch) int { return cmp.Or(Hotter(x.Total, y.Total), strings.Compare(x.Name, y.Name)) })
	}
	return m.branches[0]
}

// Tree returns the root of the call tree.
func (p *Process) Tree() *Branch {
	m, paths := p.newMerger(false)
	for _, path := range paths {
		path.AddTo(&m.branchOf(mergedNode{top: m.branches[0], node: path.Node}).Self)
	}
	return m.finish()
}

// Outline is [Process.Tree] for reading. It starts with the threads, joined by
// [ThreadGroup]. It leaves out the native frames that start a Java thread, and
// shows a method that calls itself once. A method that has under least samples by
// totals gets no branch, which spares most of them; its samples count for its callers.
func (p *Process) Outline(totals []*Total, least int64) *Branch {
	m, paths := p.newMerger(true)
	m.cold = make([]bool, p.recorded.methodCount)
	for _, t := range totals {
		m.cold[t.index] = t.Total.Samples() < least
	}
	groups := map[string]*Method{}
	for _, path := range paths {
		top := m.branches[0]
		if name := ThreadGroup(p.ThreadNames[path.TID]); name != "" {
			if groups[name] == nil {
				groups[name] = &Method{Owner: Owner{Source: SourceMarker, Name: "[thread " + name + "]"}}
			}
			top = m.child(top, groups[name])
		}
		path.AddTo(&m.branchOf(mergedNode{top, path.Node, path.Java.Method != nil}).Self)
	}
	return m.finish()
}

// ThreadGroup returns a thread's name without the number that tells it from the others of its pool.
func ThreadGroup(name string) string {
	return cmp.Or(strings.TrimRight(name, "0123456789-#_ "), name)
}
