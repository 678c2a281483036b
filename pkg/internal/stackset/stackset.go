// Package stackset joins the stack and site records of one process into a tree,
// whatever their order, and refuses those that make none.
package stackset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/pkg/record"
)

// The limits lie far above real use: a Java thread's default stack holds some
// 30,000 frames, and HotSpot inlines 15 calls deep.
const (
	MaxDepth   = 200_000 // methods on one stack
	MaxInlined = 250     // methods in one frame
)

// A Set gathers records. Its zero value is empty.
type Set struct {
	stacks []Stack
	sites  []*record.Site
	marks  []record.Stack // the few that are cut or virtual
}

// A Stack is the ids of a stack record. There is one for each frame of each distinct
// stack, so it holds no pointer for the collector to follow.
type Stack struct {
	ID, Parent record.StackID
	Site       record.SiteID
	marked     bool
}

// AddStack adds a node.
func (s *Set) AddStack(stack *record.Stack) {
	marked := stack.Cut != "" || stack.Virtual
	if marked {
		s.marks = append(s.marks, record.Stack{ID: stack.ID, Cut: stack.Cut, Virtual: stack.Virtual})
	}
	if len(s.stacks) == cap(s.stacks) {
		s.stacks = slices.Grow(s.stacks, len(s.stacks)) // Growing by a quarter would copy each five times.
	}
	s.stacks = append(s.stacks, Stack{stack.ID, stack.Parent, stack.Site, marked})
}

// AddSite adds a site, and keeps the pointer.
func (s *Set) AddSite(site *record.Site) { s.sites = append(s.sites, site) }

// Adopt adds the records of other.
func (s *Set) Adopt(other *Set) {
	s.stacks, s.sites = append(s.stacks, other.stacks...), append(s.sites, other.sites...)
	s.marks = append(s.marks, other.marks...)
}

// None is the index of a root's parent and site, and of a stack that is not there.
const None = -1

// A Tree is a checked call tree.
type Tree struct {
	Nodes []Node         // each after its parent
	Sites []*record.Site // in the order of their ids

	stackIDs []record.StackID // in order
	indices  []int32          // of the node that each of those has
	siteIDs  []record.SiteID
	marks    map[record.StackID]record.Stack
}

// position finds id among ids, which are in order. They mostly have no gaps.
func position[ID ~uint32](ids []ID, id ID) (int, bool) {
	if len(ids) > 0 && int64(id-ids[0]) < int64(len(ids)) && ids[id-ids[0]] == id {
		return int(id - ids[0]), true
	}
	return slices.BinarySearch(ids, id)
}

// A Node is a stack record with its references resolved.
type Node struct {
	Stack
	ParentIndex, SiteIndex int32
}

// Record returns the record of a node, without its pid.
func (t *Tree) Record(n Node) (stack record.Stack) {
	if n.marked {
		stack = t.marks[n.ID]
	}
	stack.ID, stack.Parent, stack.Site = n.ID, n.Parent, n.Site
	return stack
}

// Index returns the position of a stack in t.Nodes, or [None].
func (t *Tree) Index(id record.StackID) int32 {
	if i, ok := position(t.stackIDs, id); ok {
		return t.indices[i]
	}
	return None
}

// Link returns the tree. A record may come twice, as when streams are joined, if
// both say the same.
func (s *Set) Link() (*Tree, error) {
	t := new(Tree)
	if err := t.addSites(s.sites); err != nil {
		return nil, err
	}
	if err := cmp.Or(s.sort(), t.addMarks(s.marks)); err != nil {
		return nil, err
	}
	stacks := s.stacks
	t.Nodes, t.stackIDs, t.indices = make([]Node, 0, len(stacks)), make([]record.StackID, len(stacks)), slices.Repeat([]int32{None}, len(stacks))
	for i, stack := range stacks {
		t.stackIDs[i] = stack.ID
	}
	depths := make([]int32, 0, len(stacks))
	var path []Stack
	for _, stack := range stacks {
		var err error
		if path, err = t.unlinked(path[:0], stack, stacks); err != nil {
			return nil, err
		}
		for _, stack := range slices.Backward(path) {
			node, err := t.resolve(stack)
			if err != nil {
				return nil, err
			}
			var depth int32
			if node.ParentIndex != None {
				depth = depths[node.ParentIndex] + int32(max(1, len(t.Sites[node.SiteIndex].Java)))
			}
			if depth > MaxDepth {
				return nil, fmt.Errorf("stack %d is deeper than the limit of %d frames", stack.ID, MaxDepth)
			}
			at, _ := position(t.stackIDs, stack.ID)
			t.indices[at] = int32(len(t.Nodes))
			t.Nodes, depths = append(t.Nodes, node), append(depths, depth)
		}
	}
	return t, nil
}

func (t *Tree) addSites(sites []*record.Site) error {
	slices.SortFunc(sites, func(a, b *record.Site) int { return cmp.Compare(a.ID, b.ID) })
	for i, site := range sites {
		switch {
		case site.ID == 0:
			return fmt.Errorf(`a site has no "id"`)
		case len(site.Java) > MaxInlined:
			return fmt.Errorf("site %d has %d methods, and the limit is %d", site.ID, len(site.Java), MaxInlined)
		case i == 0 || site.ID != sites[i-1].ID:
			t.Sites, t.siteIDs = append(t.Sites, site), append(t.siteIDs, site.ID)
		case !sameSite(site, sites[i-1]):
			return fmt.Errorf("two different sites have the id %d; are they from different runs?", site.ID)
		}
	}
	return nil
}

func sameSite(a, b *record.Site) bool {
	return a.Addr == b.Addr && a.Source == b.Source && a.Code == b.Code && a.Symbol == b.Symbol && a.Module == b.Module && slices.Equal(a.Java, b.Java)
}

// sort puts the stacks in the order of their ids, and drops those that repeat.
func (s *Set) sort() error {
	slices.SortFunc(s.stacks, func(a, b Stack) int { return cmp.Compare(a.ID, b.ID) })
	s.stacks = slices.Compact(s.stacks)
	for i, stack := range s.stacks {
		if stack.ID == 0 {
			return fmt.Errorf(`a stack has no "id"`)
		}
		if i > 0 && stack.ID == s.stacks[i-1].ID {
			return sharedID(stack.ID)
		}
	}
	return nil
}

func (t *Tree) addMarks(marks []record.Stack) error {
	t.marks = make(map[record.StackID]record.Stack, len(marks))
	for _, mark := range marks {
		if earlier, ok := t.marks[mark.ID]; ok && earlier != mark {
			return sharedID(mark.ID)
		}
		t.marks[mark.ID] = mark
	}
	return nil
}

func sharedID(id record.StackID) error {
	return fmt.Errorf("two different stacks have the id %d; are they from different runs?", id)
}

// unlinked appends stack and its callers to path, up to the first that is in the tree.
func (t *Tree) unlinked(path []Stack, stack Stack, all []Stack) ([]Stack, error) {
	for t.Index(stack.ID) == None {
		path = append(path, stack)
		if stack.Parent == 0 || t.Index(stack.Parent) != None {
			break
		}
		i, found := position(t.stackIDs, stack.Parent)
		switch {
		case !found:
			return nil, fmt.Errorf("stack %d has the parent %d, which is not in the input", stack.ID, stack.Parent)
		case len(path) > len(all):
			return nil, fmt.Errorf("stack %d is among its own callers", stack.ID)
		}
		stack = all[i]
	}
	return path, nil
}

func (t *Tree) resolve(stack Stack) (Node, error) {
	if stack.Parent == 0 && stack.Site == 0 {
		return Node{stack, None, None}, nil
	}
	site, found := position(t.siteIDs, stack.Site)
	switch {
	case stack.Parent == 0 || stack.Site == 0:
		return Node{}, fmt.Errorf("stack %d needs both a parent and a site, or as a root, neither", stack.ID)
	case !found:
		return Node{}, fmt.Errorf("stack %d has the site %d, which is not in the input", stack.ID, stack.Site)
	}
	return Node{stack, t.Index(stack.Parent), int32(site)}, nil
}
