package findings

import (
	"strings"

	"github.com/hotasm/hotasm/pkg/report/internal/profile"
)

// findMisplaced explains the samples that the views mark as doubtful.
func (p process) findMisplaced() []Finding {
	const searched = 100
	code := p.HotCode(searched)
	var atMost, all, most profile.Weight
	for _, b := range code {
		atMost.Add(b.Weight)
	}
	if p.Share(atMost) < overheadShare {
		return nil
	}
	var claimed profile.Stack
	decoded := func(b *profile.Block) *profile.Block {
		b.Stacks()
		return b
	}
	for b := range profile.InOrder(code, decoded) {
		stack, w := b.Misplaced()
		all.Add(w)
		if profile.Hotter(w, most) < 0 {
			claimed, most = stack, w
		}
	}
	if claimed == nil {
		return nil
	}
	remedy := "If that line boxes a value, -XX:-EliminateAutoBox gives true lines, though perhaps slower code."
	if isJDK(claimed[0].Method) {
		remedy = ""
	}
	return p.finding(Misplaced, all, overheadShare, "%s", sentences("is marked "+strings.TrimSpace(profile.DoubtfulMark)+": its Java line is not known. HotSpot says "+profile.Where(claimed[0])+
		", but a fault in C2 gives that line to code from all over the compiled method. The shares of loops and instructions are right.", remedy))
}
