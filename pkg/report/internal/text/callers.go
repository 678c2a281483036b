package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/pkg/record"
	"github.com/hotasm/hotasm/pkg/report/internal/profile"
	"github.com/hotasm/hotasm/pkg/report/internal/view"
)

// callers says who called the code that has these hits.
func (c *chapter) callers(g *page, b *profile.Block, hits []profile.Hit) {
	const most, label = 3, "Called from"
	all := c.p.Callers(func(path *profile.Path) bool {
		if path.Block != b {
			return false
		}
		_, found := slices.BinarySearchFunc(hits, path.Addr, func(h profile.Hit, addr record.Addr) int { return cmp.Compare(h.Addr, addr) })
		return found
	})
	title := label
	if b.Source == record.SourceInterpreter {
		title = "Running"
	}
	row := func(w profile.Weight, text cell) {
		g.left(cell{title, faint}, len(label))
		g.right(cell{text: view.PercentText(c.p.Percent(w, 0))}, len(" 100.00%"))
		g.space(2)
		g.put(text)
		g.newline()
		title = ""
	}
	room := g.limit - len(label) - len(" 100.00%  ")
	var rest profile.Weight
	for i, caller := range all {
		switch {
		case i >= most || i > 0 && 50*caller.Weight.Samples() < all[0].Weight.Samples():
			rest.Add(caller.Weight)
		case caller.Method == nil:
			row(caller.Weight, cell{"(its caller is not known)", faint})
		case caller.Own.Method == nil:
			row(caller.Weight, cell{text: g.fit(caller.String(), room)})
		default:
			own := ", under " + g.fit(caller.Own.String(), room/2)
			row(caller.Weight, cell{text: g.fit(caller.Frame.String(), room-g.width(own)) + own})
		}
	}
	if !rest.IsZero() {
		row(rest, cell{"elsewhere", faint})
	}
}

// causeTable charges the time outside compiled Java code to Java lines, if there is enough of it.
func (c *chapter) causeTable(causes []profile.Cause) {
	causes = slices.DeleteFunc(causes, func(cause profile.Cause) bool { return c.p.Share(cause.Weight) < warmShare/2 })
	if len(causes) == 0 {
		return
	}
	c.heading("Time outside compiled Java code, by the line that caused it")
	t := c.ranking(column{title: "in"}, column{title: "line"}, column{title: "under your"})
	for _, cause := range first(causes, c.brief()) {
		t.row(cause.Weight, cell{strings.TrimPrefix(cause.In, "StubRoutines::"), faint}, cell{text: cause.Frame.String()}, cell{cause.Own.String(), strong})
	}
	c.table(&t.table)
}

// ownTable lists the user's methods, which the tree may have had no room for.
func (c *chapter) ownTable(totals []*profile.Total) {
	own := slices.DeleteFunc(totals, func(t *profile.Total) bool { return !t.IsOwn || c.p.Share(t.Total) < warmShare })
	if len(own) > 0 {
		c.table(&c.totalTable("Your methods, with all that they call", own, c.Top).table)
	}
}

// under names the user's line that accounts for nearly all of a line that is not the user's, or returns "".
func (c *chapter) under(line *profile.Line) string {
	callers := c.p.Callers(func(path *profile.Path) bool {
		return path.Lined.Method != nil && path.Lined.Name == line.Name && path.Lined.Line == line.Number && !path.Block.IsJava()
	})
	if len(callers) == 0 || callers[0].Own.Method == nil || 10*callers[0].Weight.Samples() < 9*line.Weight.Samples() {
		return ""
	}
	return ", under " + c.fit(callers[0].Own.String(), c.limit/3)
}
