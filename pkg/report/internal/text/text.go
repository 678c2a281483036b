// Package text writes the report that people read in a terminal.
package text

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/pkg/internal/words"
	"github.com/hotasm/hotasm/pkg/report/internal/findings"
	"github.com/hotasm/hotasm/pkg/report/internal/profile"
	"github.com/hotasm/hotasm/pkg/report/internal/view"
)

// Options say how the report looks.
type Options struct {
	Width      int // no line has more columns
	TooBig     int // lines of a region past which only its hot parts are listed; 0 for no limit
	Margin     int // lines of context
	Counts     Counts
	IntraJumps bool // draw the jumps within a listing
	InterJumps bool // mark those that leave it
	Color      bool
	ASCII      bool
	Partial    []string // why the input is not whole
}

// A writer writes a report, a page at a time.
type writer struct {
	*view.Request
	*page
	opts Options
	out  io.Writer
	err  error
}

// A chapter is the report on one process.
type chapter struct {
	*writer
	p       *profile.Process
	counter counter
	notes   []string // for the warnings at its end
}

// newWriter starts a report, with the news that its input is partial if it is.
func newWriter(out io.Writer, r *view.Request, opts Options) *writer {
	w := &writer{Request: r, page: &page{theme: newTheme(opts)}, opts: opts, out: out}
	if len(opts.Partial) > 0 {
		w.paragraph(cell{"Partial", hot}, labelWidth, "This report is of partial input: "+strings.Join(opts.Partial, "; "))
		w.newline()
	}
	return w
}

// Write writes the report.
func Write(out io.Writer, r *view.Request, opts Options) error {
	w := newWriter(out, r, opts)
	jvms, others := r.Split()
	if len(jvms) > 1 {
		w.overview(jvms)
	}
	for _, p := range jvms {
		if len(jvms) > 1 {
			w.banner()
		}
		c := &chapter{writer: w, p: p}
		var why string
		c.counter, why = newCounter(p, opts.Counts)
		if why != "" {
			c.notes = append(c.notes, why)
		}
		c.write()
		if !w.flush() {
			return w.err
		}
	}
	w.others(others)
	w.flush()
	return w.err
}

// flush writes the page out, and reports whether all is well.
func (w *writer) flush() bool {
	if w.err == nil {
		_, w.err = w.buf.WriteTo(w.out)
	}
	w.buf.Reset()
	return w.err == nil
}

func (c *chapter) write() {
	c.summary()
	switch {
	case c.Whole && (c.View == "" || c.View == view.Instruction):
		c.wholeBlocks()
		if c.View == "" && c.Narrowed {
			c.methodTables()
		} else if c.View == "" && !c.p.Total.IsZero() {
			c.methodTable()
		}
	case c.View == "":
		c.profileReport()
	default:
		c.oneView()
	}
	c.warnings()
}

// manyCompilations is more than is worth decoding for lines that can have no real share.
const manyCompilations = 200

// profileReport is the default: the answer, the hot code, its reasons, then the tables.
func (c *chapter) profileReport() {
	var (
		regions, java []*profile.Region
		sites         []*profile.Site
		found         []findings.Finding
		lines         []*profile.Line
		outline       *profile.Branch
		totals        []*profile.Total
		causes        []profile.Cause
		inlined       []*profile.Inlined
		// The roll-ups only read the profile, and by now the other stages have ended.
		rollUps sync.WaitGroup
	)
	if c.p.HasStacks() {
		c.p.DecodeStacks() // Joining them to their callers takes one core, and the regions then have the other.
	}
	rollUps.Go(func() { regions = c.p.Regions(c.Regions, c.Top) })
	rollUps.Go(func() { java = c.javaRegions() })
	rollUps.Go(func() {
		sites = profile.Sites(c.p.HotCode(c.Top))
		found = findings.Of(c.p, sites)
	})
	if c.p.HasStacks() {
		rollUps.Go(func() {
			totals = c.p.Totals()
			outline = c.p.Outline(totals, c.leastWarm())
		})
		rollUps.Go(func() { causes = c.p.Causes() })
	}
	if code := c.p.HotCode(0); len(code) > manyCompilations && c.p.Share(c.p.WeightOf((*profile.Block).IsJava)) < hotShare {
		c.notes = append(c.notes, fmt.Sprintf("Java lines are left out, since all %s sampled compilations together have under %g%% of the samples; --by line and --by inlined show them.",
			words.Number(len(code)), 100*hotShare))
	} else {
		lines, inlined = c.p.ChargedLines(), c.p.Inlined()
	}
	rollUps.Wait()

	c.answer(lines, regions)
	// What to change belongs on the first screen, which the tree alone can fill.
	if slices.ContainsFunc(found, findings.Finding.IsAdvice) {
		c.findings(found)
		c.hotPaths(outline)
	} else {
		c.hotPaths(outline)
		c.findings(found)
	}
	c.causeTable(causes)
	c.hotRegions(regions, java, sites)
	c.callTable("Calls that were not inlined, and intrinsics", c.p.CostlyCalls(sites), c.brief())
	c.historyTable(c.notableHistories())
	c.ownTable(totals)
	if slices.ContainsFunc(lines, func(l *profile.Line) bool { return l.Number > 0 }) {
		c.lineTable(slices.DeleteFunc(lines, func(l *profile.Line) bool { return l.Source != profile.SourceJava }), c.brief())
		if methods := slices.DeleteFunc(inlined, func(m *profile.Inlined) bool { return m.Source != profile.SourceJava }); len(methods) > 0 {
			c.inlinedTable(methods, c.brief())
		}
	}
	c.regionTable(regions)
	c.methodTable()
	c.sourceTable()
}

// methodTables follow the listings that --method chose.
func (c *chapter) methodTables() {
	explained := c.Explained(c.p)
	if !c.p.Weight().IsZero() {
		c.lineTable(c.p.Lines(), c.Top)
		c.purposeTable()
	}
	notInlined := slices.DeleteFunc(profile.Sites(explained), func(s *profile.Site) bool { return s.Inlined && s.Intrinsic == "" })
	c.callTable("Calls that were not inlined, and intrinsics", notInlined, c.Top)
	c.historyTable(first(c.p.Histories(explained), c.Top))
}

func (c *chapter) oneView() {
	switch c.View {
	case view.Method:
		c.methodTable()
	case view.Instruction:
		c.instructionTable()
	case view.Line:
		c.lineTable(c.p.Lines(), c.Top)
	case view.Inlined:
		c.inlinedTable(c.p.Inlined(), c.Top)
	case view.Region:
		c.regionTable(c.p.Regions(c.Regions, c.Top))
	case view.Loop:
		c.loopTable()
	case view.Call:
		c.callView()
	case view.History:
		c.historyView()
	case view.Source:
		c.sourceTable()
	case view.Purpose:
		c.purposeTable()
	case view.Thread:
		c.threadTable()
	case view.Total:
		c.totalView()
	}
}

// briefRows is the length of the lesser tables of the default report.
const briefRows = 10

// brief returns the rows of a lesser table. Any --top but the default holds for those too.
func (c *chapter) brief() int {
	if c.Top == view.DefaultTop {
		return briefRows
	}
	return c.Top
}

// first returns the first n items, or all if n is 0.
func first[T any](items []T, n int) []T {
	if n == 0 {
		return items
	}
	return items[:min(n, len(items))]
}
