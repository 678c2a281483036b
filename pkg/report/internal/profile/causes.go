package profile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hotasm/hotasm/pkg/record"
)

// A Caller is a Java line that some samples ran under.
type Caller struct {
	Frame        // zero for the samples whose caller is not known
	Own    Frame // the nearest of the user's methods that led there; zero if none did, or Frame is one
	Weight Weight
}

// callerAt returns the innermost Java line at or above node. A native method has
// no line, so that of its caller is taken. Without any Java, it is the innermost frame.
func callerAt(node *Node) (c callerKey) {
	c.frame = cmp.Or(node.Lined, node.Java)
	if node.Java.Method != nil && (IsDoubtful(node.Java.Name) || node.Java.IsOwn && (node.Lined.Method == nil || !node.Lined.IsOwn)) {
		c.frame = node.Java // Its line is not known.
	}
	if c.frame.Method == nil && node.Parent != nil {
		c.frame = node.Frames[len(node.Frames)-1]
	}
	if c.frame.Method != nil && !c.frame.IsOwn {
		c.own = node.Own
	}
	return c
}

type callerKey struct{ frame, own Frame }

type callerTally map[callerKey]*Caller

func (t callerTally) add(key callerKey, path *Path) {
	if t[key] == nil {
		t[key] = &Caller{Frame: key.frame, Own: key.own}
	}
	path.AddTo(&t[key].Weight)
}

func (t callerTally) sorted() []*Caller {
	return slices.SortedFunc(maps.Values(t), func(a, b *Caller) int {
		if c := Hotter(a.Weight, b.Weight); c != 0 {
			return c
		}
		return cmp.Or(compareFrames(a.Frame, b.Frame), compareFrames(a.Own, b.Own))
	})
}

// compareFrames puts the zero frame first.
func compareFrames(a, b Frame) int {
	name := func(f Frame) string {
		if f.Method == nil {
			return ""
		}
		return f.Name
	}
	return cmp.Or(cmp.Compare(name(a), name(b)), cmp.Compare(a.Line, b.Line))
}

// String names the method and its line, or is "" for the zero frame.
func (f Frame) String() string {
	if f.Method == nil {
		return ""
	}
	return Where(record.Position{Method: f.Name, Line: f.Line, BCI: -1})
}

// String names the line, and the user's line that led to it.
func (c *Caller) String() string {
	if c.Own.Method == nil {
		return c.Frame.String()
	}
	return c.Frame.String() + ", under " + c.Own.String()
}

// Callers returns who called the samples that match, or nil without stacks. The
// caller of compiled code is the frame above it, and that of other code, the nearest Java line.
func (p *Process) Callers(match func(*Path) bool) []*Caller {
	if !p.HasStacks() {
		return nil
	}
	tally := callerTally{}
	paths := p.all.paths()
	for i := range paths {
		path := &paths[i]
		switch {
		case !match(path):
		case path.Block.IsJava() || path.Java.Method == nil:
			tally.add(callerAt(path.Parent), path)
		default:
			tally.add(callerAt(path.Node), path)
		}
	}
	return tally.sorted()
}

// isCaused reports whether the path ends outside the compiled code of the Java methods on it.
func (p *Path) isCaused() bool {
	return p.Java.Method != nil && (!p.Block.IsJava() || p.Block.Code.Native)
}

// A Cause is a Java line, and the samples that it caused in one binary or stub, or in the interpreter.
type Cause struct {
	*Caller
	In string
}

// Causes rolls up the samples that Java code caused outside its compiled code.
func (p *Process) Causes() (causes []Cause) {
	if !p.HasStacks() {
		return nil
	}
	tallies := map[string]callerTally{}
	for _, path := range p.Paths() {
		if !path.isCaused() {
			continue
		}
		in := cmp.Or(path.Block.Module, string(path.Block.Source))
		switch path.Block.Source {
		case record.SourceStub:
			in = path.Block.Name
		case record.SourceKernel:
			in = string(record.SourceKernel)
		}
		if tallies[in] == nil {
			tallies[in] = callerTally{}
		}
		tallies[in].add(callerAt(path.Node), &path)
	}
	for _, in := range slices.Sorted(maps.Keys(tallies)) {
		for _, c := range tallies[in].sorted() {
			causes = append(causes, Cause{c, in})
		}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return Hotter(a.Weight, b.Weight) })
	return causes
}

// ChargedLines is [Process.Lines] with each cause's samples at its Java line.
func (p *Process) ChargedLines() []*Line {
	if !p.HasStacks() {
		return p.Lines()
	}
	lines := map[Frame]*Line{}
	for _, path := range p.Paths() {
		frame := path.Frames[len(path.Frames)-1]
		if path.isCaused() {
			frame = callerAt(path.Node).frame
		}
		if lines[frame] == nil {
			lines[frame] = &Line{Owner: frame.Owner, Number: frame.Line}
		}
		path.AddTo(&lines[frame].Weight)
	}
	return slices.SortedFunc(maps.Values(lines), compareLines)
}
