package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/pkg/internal/words"
	"github.com/hotasm/hotasm/pkg/report/internal/findings"
	"github.com/hotasm/hotasm/pkg/report/internal/profile"
	"github.com/hotasm/hotasm/pkg/report/internal/view"
)

const labelWidth = 11

func (c *chapter) summary() {
	for _, fact := range c.Facts(c.p) {
		switch fact.Label {
		case view.BenchmarkLabel:
			c.left(cell{fact.Label, faint}, labelWidth)
			c.hang = func() { c.space(labelWidth) }
			c.line(strong, "%s", fact.Text)
		case view.NoCodeLabel:
			c.paragraph(cell{fact.Label, warm}, labelWidth, fact.Text)
		default:
			c.paragraph(cell{fact.Label, faint}, labelWidth, fact.Text)
		}
	}
	if c.counter.counts == Norm && !c.p.Total.IsZero() {
		c.paragraph(cell{"Counts", faint}, labelWidth, "~ marks estimates: sample periods over "+words.Counted(int64(c.p.Benchmark.Operations), "operation"))
	}
}

// answer says where the time goes, in a line or three.
func (c *chapter) answer(lines []*profile.Line, regions []*profile.Region) {
	label := "Hottest"
	say := func(w profile.Weight, text, source string) {
		c.left(cell{label, faint}, labelWidth-1)
		c.right(cell{view.PercentText(c.p.Percent(w, 0)), hot}, len("100.00%"))
		c.space(2)
		indent := c.column + c.spaces
		c.hang = func() { c.space(indent) }
		if c.width(text) > c.room() {
			text = withoutPackages(text)
		}
		c.put(cell{text, strong})
		if c.space(2); c.width(source) > c.room() {
			c.carryOn()
		}
		c.line(java, "%s", c.clip(source, c.room()))
		label = ""
	}
	top := &profile.Line{Owner: c.p.Blocks[0].Owner, Weight: c.p.Blocks[0].Weight}
	if len(lines) > 0 {
		top = lines[0]
	}
	if top.Source != profile.SourceJava {
		name, source := view.Clip(top.Name, widestProse), view.SourceText(top.Source, 0, top.Module)
		if !strings.Contains(name, source) {
			name += " (" + source + ")"
		}
		say(top.Weight, name, "")
	}
	if i := slices.IndexFunc(lines, func(l *profile.Line) bool { return l.Source == profile.SourceJava }); i == 0 || i > 0 && lines[i].Weight.Samples() >= fewestListed {
		say(lines[i].Weight, lineText(lines[i])+c.under(lines[i]), c.SourceLine(lines[i].Name, lines[i].Number))
	}
	if loop := hottestLoop(regions); loop != nil && c.p.Share(loop.Total) >= hotShare {
		say(loop.Total, fmt.Sprintf("a %s loop of %s at %s", loop.Vectors(), words.Counted(loop.Instructions, "instruction"),
			loopPlace(loop)), "")
		if loop.Holds != "" {
			holds := loop.Holds
			if overheads, ok := strings.CutPrefix(holds, loop.Vectors()+"; "); ok {
				holds = "in its body: " + overheads
			}
			c.paragraph(cell{}, labelWidth+len("100.00% "), holds)
		}
	}
}

// hottestLoop returns the loop with the most samples of its own in the hottest
// region that is one, or nil.
func hottestLoop(regions []*profile.Region) *profile.Loop {
	i := slices.IndexFunc(regions, func(r *profile.Region) bool { return r.Loop != nil })
	if i < 0 {
		return nil
	}
	best := regions[i].Loop
	for queue := slices.Clone(best.Children); len(queue) > 0; queue = append(queue[1:], queue[0].Children...) {
		if queue[0].Self.Samples() > best.Self.Samples() {
			best = queue[0]
		}
	}
	return best
}

func (c *chapter) findings(found []findings.Finding) {
	if len(found) > 0 {
		c.heading("Findings")
	}
	for _, f := range found {
		c.paragraph(cell{"  " + c.bullet, warm}, 4, f.Message)
	}
}

func (c *chapter) warnings() {
	for _, w := range slices.Concat(c.p.Warnings, c.Cautions(c.p)) {
		if c.p.JVM.NoCode == "" || !strings.Contains(w.Message, c.p.JVM.NoCode) { // the summary has that
			c.notes = append(c.notes, view.Join(": ", w.Stage, w.Message))
		}
	}
	c.notes = append(c.notes, c.Profile.Damage()...)
	if len(c.notes) > 0 {
		c.heading("Warnings")
	}
	for _, note := range c.notes {
		c.paragraph(cell{"  " + c.bullet, warm}, 4, note)
	}
}
