package text

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/pkg/record"
	"github.com/hotasm/hotasm/pkg/report/internal/profile"
	"github.com/hotasm/hotasm/pkg/report/internal/view"
)

// A twig is a row of the tree of hot paths.
type twig struct {
	*profile.Branch
	skips    bool // frames are left out between it and its parent
	children []*twig
	shown    bool
}

// A pruner cuts the call tree down to the frames that tell something.
type pruner struct {
	least int64   // the samples of a branch that is worth a row
	twigs []*twig // each after its parent
}

// passesOn reports whether nearly all of a branch's samples go to one callee.
func (p *pruner) passesOn(b *profile.Branch) bool {
	if len(b.Children) == 0 {
		return false
	}
	total, next := b.Total.Samples(), b.Children[0].Total.Samples()
	return next >= p.least && total-next < max(p.least, total/25)
}

// grow adds b under parent. Of a run of frames that pass their samples on, it keeps
// the markers, the last frame, and the user's first and last methods.
func (p *pruner) grow(parent *twig, b *profile.Branch) {
	const mostOwn = 3
	run := []*profile.Branch{b}
	for p.passesOn(b) {
		b = b.Children[0]
		run = append(run, b)
	}
	own := slices.DeleteFunc(slices.Clone(run), func(b *profile.Branch) bool { return !b.IsOwn })
	if len(own) > mostOwn {
		own = slices.Delete(own, 1, len(own)-1)
	}
	skips := false
	for i, frame := range run {
		// The last Java method names what native code was asked to do.
		callsOut := frame != b && frame.Source == profile.SourceJava && run[i+1].Source != profile.SourceJava
		if frame != b && frame.Source != profile.SourceMarker && !callsOut && !slices.Contains(own, frame) {
			skips = true
			continue
		}
		t := &twig{Branch: frame, skips: skips}
		parent.children, p.twigs = append(parent.children, t), append(p.twigs, t)
		parent, skips = t, false
	}
	p.growChildren(parent)
}

func (p *pruner) growChildren(t *twig) {
	for _, child := range t.Children {
		// The JVM's inner workings need a larger share to be of interest.
		if n := child.Total.Samples(); n >= p.least && (child.Source != record.SourceJVM || n >= 3*p.least) {
			p.grow(t, child)
		}
	}
}

// hotPaths shows where the time goes, from each thread down.
func (c *chapter) hotPaths(outline *profile.Branch) {
	if outline == nil {
		return
	}
	p := &pruner{least: c.leastWarm()}
	root := &twig{Branch: outline}
	p.growChildren(root)
	if len(p.twigs) == 0 {
		return
	}
	// No row ranks above its parent, so the rows that are shown make a tree.
	rank := map[*twig]float64{}
	var rankUnder func(t *twig, weight float64)
	rankUnder = func(t *twig, weight float64) {
		for _, child := range t.children {
			rank[child] = weight * float64(child.Total.Samples())
			rankUnder(child, weight*depthPenalty(child))
		}
	}
	rankUnder(root, 1)
	slices.SortStableFunc(p.twigs, func(a, b *twig) int { return cmp.Compare(rank[b], rank[a]) })
	for _, t := range first(p.twigs, c.Top) {
		t.shown = true
	}
	c.heading("Where the time goes")
	t := &table{columns: []column{{"total", true}, {"self", true}, {}, {title: "call path"}}}
	c.addTwigs(t, root, "")
	c.table(t)
	c.line(faint, "  * marks your methods; %s stands for frames that only pass the time on. --by total lists every method.", c.skipped)
}

// depthPenalty leaves room for other paths beside a long one, and favours Java code over the JVM's.
func depthPenalty(t *twig) float64 {
	if t.Source == profile.SourceJava || t.Source == profile.SourceMarker {
		return 0.93
	}
	return 0.4
}

func (c *chapter) addTwigs(t *table, parent *twig, indent string) {
	const countsWidth = 25
	children := slices.DeleteFunc(slices.Clone(parent.children), func(t *twig) bool { return !t.shown })
	for i, child := range children {
		branch, below := string(c.join)+" ", string(c.vertical)+" "
		if i == len(children)-1 {
			branch, below = string(c.bottom)+" ", "  "
		}
		if parent.Method == nil {
			branch, below = "", ""
		}
		if c.width(indent) >= (c.limit-countsWidth)/2 {
			below = ""
		}
		prefix := indent + branch
		if child.skips {
			prefix += c.skipped + " "
		}
		mark, name := cell{}, cell{text: prefix + c.fit(frameText(child.Method), c.limit-countsWidth-c.width(prefix))}
		if child.IsOwn {
			mark, name.style = cell{"*", accent}, strong
		}
		t.add(nil, c.counter.cell(child.Total, 0), c.counter.cell(child.Self, 0), mark, name)
		c.addTwigs(t, child, indent+below)
	}
}

// frameText names a frame, and where it is not Java, its binary or its sort.
func frameText(m *profile.Method) string {
	if m.Source == profile.SourceJava || m.Source == profile.SourceMarker || strings.HasPrefix(m.Name, "[") || strings.Contains(m.Name, string(m.Source)) && m.Module == "" {
		return m.Name
	}
	return m.Name + " (" + view.SourceText(m.Source, 0, m.Module) + ")"
}

// leastWarm returns the samples of a branch that is worth a row.
func (c *chapter) leastWarm() int64 {
	return max(1, int64(math.Ceil(warmShare*float64(c.p.Total.Samples()))))
}
