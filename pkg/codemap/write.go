package codemap

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/pkg/internal/codeset"
	"github.com/hotasm/hotasm/pkg/internal/pattern"
	"github.com/hotasm/hotasm/pkg/internal/words"
	"github.com/hotasm/hotasm/pkg/record"
)

// write writes the JIT's events, each process's hits, and then the code. An
// error of the output stays in its Writer, so only long loops look for one.
func (in *inputs) write(procs []*process, keep pattern.List) error {
	if err := in.writeEvents(); err != nil {
		return err
	}
	for _, p := range procs {
		in.out.Write(&p.selection)
	}
	for _, p := range procs {
		p.writeStacks(in.out.Writer)
		p.writeHits(in.out.Writer)
		p.writeNativeCode(in.out.Writer)
		for _, slice := range p.slices() {
			in.out.Write(&slice)
		}
	}
	return in.writeCode(keep)
}

func (in *inputs) writeEvents() (err error) {
	var line []byte
	for _, held := range in.held {
		if line, err = in.spool.Get(held.line, line); err != nil {
			return err
		}
		if len(in.renamed) > 0 {
			if line, err = renamePID(line, in.renamed); err != nil {
				return err
			}
		}
		if err := in.out.WriteLine(held.typ, line); err != nil {
			return err
		}
	}
	return nil
}

func (p *process) writeHits(out *record.Writer) {
	// Sorted by value, since following each pointer would miss the cache.
	places := make([]place, len(p.sites))
	for i, s := range p.sites {
		places[i] = place{s.addr, s}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.addr, b.addr) })
	var hits []record.Hit
	for _, at := range places {
		hits = hits[:0]
		for t := range at.site.tallies {
			hits = t.appendShares(hits, p.hitOf(at.site, t))
		}
		slices.SortFunc(hits, compareHits)
		for i := range hits {
			// Stacks that were cut may have become one.
			if next := i + 1; next < len(hits) && hits[i].Stack != 0 && compareHits(hits[i], hits[next]) == 0 {
				hits[next].Samples += hits[i].Samples
				hits[next].Period += hits[i].Period
			} else {
				out.Write(&hits[i])
			}
		}
	}
}

// compareHits orders the hits at one address.
func compareHits(a, b record.Hit) int {
	return cmp.Or(cmp.Compare(a.Event, b.Event), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Module, b.Module), cmp.Compare(a.Offset, b.Offset),
		cmp.Compare(a.Stack, b.Stack), cmp.Compare(a.TID, b.TID))
}

func (in *inputs) writeCode(keep pattern.List) (err error) {
	trapped := in.trappedVersions()
	var body []byte
	kept := false
	for _, b := range in.blocks {
		code := *b.Code
		asked := len(keep) > 0 && (keep.Match(b.Name) || b.Signature != "" && keep.Match(b.Name+b.Signature))
		kept = kept || asked
		if asked || b.hit || b.calls || trapped[b] {
			if body, err = in.spool.Get(b.body, body); err != nil {
				return err
			}
			code.Body = body
		}
		if err := in.out.Write(&code); err != nil {
			return err
		}
	}
	if len(keep) > 0 && !kept {
		in.out.Warnf(0, "--keep %s matches no code; asm-extract --format csv lists the compilations", words.List(keep))
	}
	return nil
}

// trappedVersions returns the deoptimised compilations of sampled methods. Their
// bodies are kept, because only their scopes give the line of each trap.
func (in *inputs) trappedVersions() map[*block]bool {
	type method struct {
		pid  record.PID
		name string
	}
	sampled, deoptimised := map[method]bool{}, map[codeset.Key]bool{}
	for _, b := range in.blocks {
		if b.hit {
			sampled[method{b.PID, b.Name}] = true
		}
	}
	for _, d := range in.deopts {
		deoptimised[codeset.Key{PID: d.PID, CompileID: d.CompileID}] = true
	}
	trapped := map[*block]bool{}
	for _, b := range in.blocks {
		if deoptimised[codeset.KeyOf(b.Code)] && sampled[method{b.PID, b.Name}] {
			trapped[b] = true
		}
	}
	return trapped
}
