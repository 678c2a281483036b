package html

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/pkg/disasm"
	"github.com/hotasm/hotasm/pkg/record"
	"github.com/hotasm/hotasm/pkg/report/internal/listing"
	"github.com/hotasm/hotasm/pkg/report/internal/profile"
	"github.com/hotasm/hotasm/pkg/report/internal/purpose"
	"github.com/hotasm/hotasm/pkg/report/internal/view"
)

// addDeopts returns the deoptimisations of optimised code, in time order, and adds the code that they lead to.
func (f *flameBuilder) addDeopts(p *profile.Process) (rows []deoptRow) {
	var blocks []*profile.Block
	for _, d := range p.Deopts {
		if b := p.Compilation(d.CompileID); b != nil && b.Source != record.SourceC1 { // C1 code leaves for OSR code that way.
			blocks = append(blocks, b)
		}
	}
	var trapped []profile.Version
	for _, h := range p.Histories(blocks) {
		for _, v := range h.Versions {
			if v.Block.Source != record.SourceC1 && len(v.Traps) > 0 {
				trapped = append(trapped, v)
			}
		}
	}
	for found := range profile.InOrder(trapped, func(v profile.Version) trapsShown { return showTraps(p, v) }) {
		for _, row := range found.rows {
			row.Block = f.add(found.code, row.Addr) - 1
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b deoptRow) int { return cmp.Compare(a.Time, b.Time) })
	return rows
}

// codeOf returns b if the input has its code, and else the hottest version of its method that has.
func codeOf(b *profile.Block) *profile.Block {
	best := b
	for _, v := range b.Versions() {
		if !b.HasBody() && v.HasBody() && (best == b || profile.Hotter(v.Weight, best.Weight) < 0) {
			best = v
		}
	}
	return best
}

// trapsShown is the traps of one version, and the code that they are shown in.
type trapsShown struct {
	code *profile.Block
	rows []deoptRow
}

func showTraps(p *profile.Process, v profile.Version) trapsShown {
	shown := trapsShown{code: codeOf(v.Block)}
	listing := shown.code.Listing()
	for _, trap := range v.Traps {
		shown.rows = append(shown.rows, newDeoptRow(p, trap, listing))
	}
	return shown
}

func newDeoptRow(p *profile.Process, trap *profile.Trap, l *profile.Listing) deoptRow {
	b, shown := trap.Block, l.Block
	row := deoptRow{Count: trap.Count, Name: b.Name, ID: b.CompileID(), Reason: view.Join(", ", cmp.Or(trap.Reason, "no reason given"), trap.Action), Samples: countsOf(b.Weight)}
	if uptime, ok := p.Uptime(trap.First); ok {
		row.Time = uptime
	} else if p.Selection != nil {
		row.Time = trap.First - p.Selection.Start
	}
	if len(trap.Stack) > 0 {
		row.Place = view.Short(profile.Where(trap.Stack[0]))
	}
	row.Addr = placeIn(l, trap)
	switch {
	case !shown.HasBody():
		row.Leads = "its history (no code)"
	case shown != b:
		row.Leads = "compile " + view.CompileText(shown) + " instead"
	case row.Addr == 0:
		row.Leads = "its code"
	default:
		row.Leads = "the place in its code"
	}
	return row
}

// placeIn returns the branch that leads to a trap. Failing that it returns the nearest thing: the trap's call,
// an instruction with its stack, or one with its innermost place. It returns 0 if there is none.
func placeIn(l *profile.Listing, trap *profile.Trap) (addr record.Addr) {
	same := func(a, b record.Position) bool { return a.Method == b.Method && a.BCI == b.BCI }
	best := 0
	for i := range l.Lines {
		line, score := &l.Lines[i], 1
		if target := l.JumpTarget(i); line.Flow == disasm.Branch && target >= 0 && l.Notes().Lines[target].Purpose == purpose.Trap {
			if call := slices.IndexFunc(l.Lines[target:], func(line listing.Line) bool { return line.Flow != disasm.Next }); call >= 0 {
				line, score = &l.Lines[target+call], 3
			}
			if strings.HasSuffix(l.Notes().Lines[i].Operands, " "+trap.Reason) {
				score++
			}
		} else if line.Flow == disasm.Call && l.Notes().Lines[i].Purpose == purpose.Trap {
			score = 2
		}
		if line.Frame == 0 || len(trap.Stack) == 0 {
			continue
		}
		if f := l.Body.Frames[line.Frame-1]; !same(record.Position{Method: l.Body.Methods[f.Method], BCI: int(f.BCI)}, trap.Stack[0]) {
			continue
		}
		if slices.EqualFunc(l.Body.Stack(line.Frame), trap.Stack, same) {
			score += 4
		}
		if score > best {
			addr, best = l.Lines[i].Addr, score
		}
	}
	return addr
}
