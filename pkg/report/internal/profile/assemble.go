package profile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/pkg/internal/codeset"
	"github.com/hotasm/hotasm/pkg/internal/words"
	"github.com/hotasm/hotasm/pkg/record"
)

// assemble joins the records into processes.
func (l *loader) assemble() (err error) {
	maps.DeleteFunc(l.parts, func(pid record.PID, p *parts) bool { return pid != 0 && len(p.hits)+len(p.code) == 0 })
	named := slices.DeleteFunc(slices.Collect(maps.Keys(l.parts)), func(pid record.PID) bool { return pid == 0 })
	if pid, ok := codeset.Adopter(named); ok && l.parts[0] != nil {
		l.parts[pid].adopt(l.parts[0])
		delete(l.parts, 0)
	}
	if l.profile.Events, err = l.rankEvents(); err != nil {
		return err
	}
	slices.SortFunc(l.warnings, compareWarnings)
	l.warnings = slices.Compact(l.warnings)
	for pid, parts := range l.parts {
		if len(parts.hits)+len(parts.code) > 0 {
			l.profile.Processes = append(l.profile.Processes, l.process(pid, parts))
		}
	}
	slices.SortFunc(l.profile.Processes, compareProcesses)
	return nil
}

func compareWarnings(a, b record.Warning) int {
	return cmp.Or(cmp.Compare(a.PID, b.PID), strings.Compare(a.Stage, b.Stage), strings.Compare(a.Message, b.Message))
}

func compareProcesses(a, b *Process) int {
	byFork := func(p *Process) (class int, start record.Micros) {
		switch {
		case p.Total.IsZero():
			return 2, 0
		case p.Benchmark == nil:
			return 1, 0
		}
		return 0, p.JVM.Start
	}
	classA, startA := byFork(a)
	classB, startB := byFork(b)
	if c := cmp.Or(cmp.Compare(classA, classB), cmp.Compare(startA, startB)); c != 0 {
		return c
	}
	if classA == 0 {
		x, y := a.Benchmark, b.Benchmark
		return cmp.Or(strings.Compare(x.Name, y.Name), strings.Compare(x.Params, y.Params), cmp.Compare(x.Fork, y.Fork), cmp.Compare(a.PID, b.PID))
	}
	return cmp.Or(Hotter(a.Total, b.Total), cmp.Compare(a.PID, b.PID))
}

func (l *loader) process(pid record.PID, parts *parts) *Process {
	p := &Process{
		PID: pid, Launch: parts.command, JVM: joinJVMs(parts.jvms), Benchmark: parts.benchmark, Selection: parts.selection,
		Slices: parts.slices, Deopts: parts.deopts, ThreadNames: map[record.TID]string{}, profile: l.profile,
	}
	p.all, p.Command = p, cmp.Or(p.JVM.Command, parts.command)
	for _, t := range parts.threads {
		p.ThreadNames[t.TID] = t.Name
	}
	for _, w := range l.warnings {
		if w.PID == 0 || w.PID == pid {
			p.Warnings = append(p.Warnings, w)
		}
	}
	slices.SortFunc(p.Slices, func(a, b record.Slice) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.TID, b.TID), cmp.Compare(a.Source, b.Source),
			cmp.Compare(a.Level, b.Level), strings.Compare(a.Event, b.Event))
	})
	slices.SortFunc(p.Deopts, func(a, b *record.Deopt) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.CompileID, b.CompileID), strings.Compare(a.Reason, b.Reason))
	})
	for _, event := range l.profile.Events {
		if slices.ContainsFunc(parts.hits, func(h hitRun) bool { return h.Event == event }) {
			p.Events = append(p.Events, event)
		}
	}
	byID := p.addCode(slices.Concat(parts.code, l.borrowedCode(pid, parts.hits)))
	parts.hits = indexFunctions(parts.functions).split(parts.hits)
	p.linkStacks(&parts.stacks, byID)
	p.addHits(parts.hits, byID)
	p.paths = sync.OnceValue(p.findPaths)
	p.decodeStacks = sync.OnceFunc(func() { decodeStacks(p.Blocks) })
	p.markHot()
	p.index, p.likelyArch = newCodeIndex(p.Code), sync.OnceValue(p.inferArch)
	p.addJITEvents(parts)
	return p
}

// borrowedCode returns the code without a pid that the hits of process pid name.
func (l *loader) borrowedCode(pid record.PID, hits []hitRun) []storedCode {
	if pid == 0 || l.parts[0] == nil {
		return nil
	}
	named := map[record.CodeID]bool{}
	for _, h := range hits {
		named[h.Code] = true
	}
	return slices.DeleteFunc(slices.Clone(l.parts[0].code), func(c storedCode) bool { return !named[c.ID] })
}

func joinJVMs(jvms []*record.JVM) (j record.JVM) {
	slices.SortStableFunc(jvms, func(a, b *record.JVM) int { return cmp.Compare(a.Origin, b.Origin) })
	for i, o := range jvms {
		j.PID, j.Origin = cmp.Or(j.PID, o.PID), cmp.Or(j.Origin, o.Origin)
		j.Name, j.Version = cmp.Or(j.Name, o.Name), cmp.Or(j.Version, o.Version)
		j.OS, j.Arch = cmp.Or(j.OS, o.OS), cmp.Or(j.Arch, o.Arch)
		j.Command, j.Options = cmp.Or(j.Command, o.Command), cmp.Or(j.Options, o.Options)
		j.Start, j.End = cmp.Or(j.Start, o.Start), max(j.End, o.End)
		j.CoarseScopes, j.Runtime = j.CoarseScopes || o.CoarseScopes, cmp.Or(j.Runtime, o.Runtime)
		// Memory comes after the log, and has the last word: it gave the code, or knows why not.
		if i > 0 && o.Origin != jvms[i-1].Origin {
			j.NoCode = ""
		}
		j.NoCode = cmp.Or(j.NoCode, o.NoCode)
	}
	return j
}

func (p *Process) addCode(code []storedCode) map[record.CodeID]*Block {
	byID := make(map[record.CodeID]*Block, len(code))
	for _, c := range code {
		own := new(*c.Code) // code without a pid may be in several processes
		own.PID, own.Arch = p.PID, cmp.Or(c.Arch, p.JVM.Arch)
		if b := byID[c.ID]; b != nil && c.ID != "" && codeset.Same(b.Code, own) {
			b.Code, b.body = codeset.Merge(b.Code, b.body, own, c.body)
			b.Source, b.Name = b.Code.Source(), b.Code.Name
			continue
		}
		b := &Block{Owner: Owner{Source: c.Source(), Name: c.Name}, Code: own, body: c.body, process: p}
		byID[c.ID], p.Code = b, append(p.Code, b)
	}
	slices.SortFunc(p.Code, func(a, b *Block) int {
		if c := cmp.Compare(a.Code.Start, b.Code.Start); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(a.Code.CompileID, b.Code.CompileID), strings.Compare(a.Name, b.Name), cmp.Compare(a.Code.ID, b.Code.ID))
	})
	return byID
}

func (p *Process) addHits(runs []hitRun, code map[record.CodeID]*Block) {
	others := map[codelessKey]*Block{}
	for _, run := range runs {
		b := code[run.Code]
		if b == nil || run.Code == "" {
			owner := codelessKey{ownerOf(run.Hit), run.function}
			b = others[owner]
			if b == nil {
				b = owner.newBlock(p)
				others[owner] = b
			}
		}
		if len(b.Hits) == 0 {
			p.Blocks = append(p.Blocks, b)
		}
		event := slices.Index(p.Events, run.Event)
		weights := make(Weight, len(run.counts)*(event+1)) // one allocation for all
		b.Hits = slices.Grow(b.Hits, len(run.counts))
		for _, c := range run.counts {
			weights[event] = c.Count
			b.Hits, weights = append(b.Hits, Hit{Addr: c.addr, Offset: c.offset, Weight: slices.Clip(weights[:event+1])}), weights[event+1:]
			b.Weight.addCount(event, c.Count)
			if c.stack != 0 {
				p.addStackedHit(b, event, c)
			}
		}
	}
	for _, b := range p.Blocks {
		b.Hits = joinHits(b.Hits)
		p.Total.Add(b.Weight)
	}
	slices.SortFunc(p.Blocks, compareBlocks)
}

// joinHits sorts hits, and makes one of those at one address.
func joinHits(hits []Hit) []Hit {
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Compare(a.Addr, b.Addr) })
	joined := hits[:1]
	for _, h := range hits[1:] {
		if last := &joined[len(joined)-1]; last.Addr == h.Addr {
			last.Weight.Add(h.Weight)
		} else {
			joined = append(joined, h)
		}
	}
	return joined
}

// ownerOf returns the owner of a hit that has no code record.
func ownerOf(h *record.Hit) Owner {
	const unknown = "[unknown]"
	module := words.FileName(h.Module)
	owner := Owner{Source: cmp.Or(h.Source, record.SourceNative), Name: h.Symbol, Module: module, Reason: h.Reason}
	switch {
	case h.Code != "":
		return Owner{Source: record.SourceUnknown, Name: unknown, Reason: "the input lacks the code record that the hit names"}
	case h.Symbol != "":
	case strings.HasPrefix(module, "["):
		owner.Name = module
	case module != "":
		owner.Name = "[" + module + "]"
	case h.Source == "" || h.Source == record.SourceUnknown:
		return Owner{Source: record.SourceUnknown, Name: unknown, Reason: cmp.Or(h.Reason, "no code or symbol covers the address")}
	default:
		owner.Name = "[" + string(h.Source) + "]"
	}
	return owner
}

func (p *Process) addJITEvents(parts *parts) {
	for _, in := range parts.inlinings {
		if b := p.Compilation(in.id); b != nil {
			b.inlining = in.line
		}
	}
	var invalidations codeset.Invalidations
	for _, inv := range parts.invalidations {
		inv.PID = p.PID
		invalidations.Add(*inv)
	}
	for _, b := range p.Code {
		if cause := invalidations.Apply(b.Code); !cause.Freed {
			b.InvalidReason = cause.Reason
		}
	}
}
