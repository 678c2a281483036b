// Package profile is what a report is drawn from: the hits of each process,
// joined to their code, and rolled up by method, line, loop and region.
//
//	prof, err := profile.Load(env, paths, &health, profile.Options{})
//	defer prof.Close()
//	for _, p := range prof.Processes {
//		for _, line := range p.Lines() { ... }
//	}
//
// Every roll-up counts each sample once, so all have the same total. Lists are
// hottest first unless they say otherwise. Bodies stay encoded until
// something needs them. Text comes from logs, and is not yet safe to print.
package profile

import (
	"fmt"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/pkg/disasm"
	"github.com/hotasm/hotasm/pkg/internal/spool"
	"github.com/hotasm/hotasm/pkg/record"
)

// Options say how to read a profile and its code.
type Options struct {
	Events []string      // those that rank first, in order
	Syntax disasm.Syntax // "" is AT&T, and leaves hsdis text as it is
	Arch   record.Arch   // overrides the code records'

	// TrueLine, if not nil, corrects the line that the JVM gives for a place in a method.
	TrueLine func(method string, line int) int

	// Unknown, if not nil, is called at each record of a type that is not known.
	Unknown func(*record.Reader) error

	// Watch, if not nil, is called when a pass starts, and its result when that ends.
	Watch func(*Pass) (stop func())
}

// A Profile is all that the input tells.
type Profile struct {
	// Processes holds JMH forks in the order in which they ran, then the rest,
	// busiest first. Those with code but no samples come last.
	Processes []*Process
	Events    []string      // of all processes; the first ranks the rest
	Trace     *record.Trace // nil if the input does not say how it was sampled
	Unmapped  int64         // sample records, which only sample-map can use

	opts  Options
	store *spool.Spool // bodies and inlining records, until they are needed

	mu       sync.Mutex
	damage   []string
	cautions []record.Warning // from the code that was decoded so far
}

// Close frees the files. Bodies cannot be read after it.
func (p *Profile) Close() error { return p.store.Close() }

// Damage says which of the records that were needed so far could not be read.
// Their samples still count, as if the records had no body.
func (p *Profile) Damage() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(slices.Values(p.damage))
}

func (p *Profile) damagedf(format string, args ...any) {
	const enough = 5
	p.mu.Lock()
	defer p.mu.Unlock()
	if text := fmt.Sprintf(format, args...); len(p.damage) < enough && !slices.Contains(p.damage, text) {
		p.damage = append(p.damage, text)
	}
}

// A Process is the profile of one process. Its methods may be called concurrently.
type Process struct {
	PID       record.PID
	Command   string
	Launch    string            // the whole command line, if the trace has it
	JVM       record.JVM        // all that its jvm records tell; zero if there are none
	Benchmark *record.Benchmark // nil unless it is a JMH fork
	Selection *record.Selection // nil for hits that sample-map did not write
	Warnings  []record.Warning  // of the stages before, about this process or about all

	Events []string // that it has samples of; they index every Weight
	Total  Weight
	Blocks []*Block // that have samples
	Code   []*Block // one for each code record, sampled or not, in address order

	Slices      []record.Slice // in time order
	ThreadNames map[record.TID]string
	Deopts      []*record.Deopt // in time order, as the log gives them; see History

	profile      *Profile
	index        *codeIndex
	recorded     *recorded
	paths        func() []Path
	decodeStacks func()
	all          *Process // before Only
	likelyArch   func() record.Arch
}

// Percent returns w's share of the process's samples of an event.
func (p *Process) Percent(w Weight, event int) float64 {
	return 100 * ratio(w.At(event).Samples, p.Total.At(event).Samples)
}

// Share returns w's fraction of the samples of the ranking event.
func (p *Process) Share(w Weight) float64 { return ratio(w.Samples(), p.Total.Samples()) }

func ratio(part, whole int64) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Only returns p with no other blocks than those that keep accepts. Shares are
// still of the whole process.
func (p *Process) Only(keep func(*Block) bool) *Process {
	drop := func(b *Block) bool { return !keep(b) }
	narrow := *p
	narrow.Blocks = slices.DeleteFunc(slices.Clone(p.Blocks), drop)
	narrow.Code = slices.DeleteFunc(slices.Clone(p.Code), drop)
	return &narrow
}

// All undoes [Process.Only].
func (p *Process) All() *Process { return p.all }

// Uptime returns how long after the JVM's start t is; ok is false if that is not known.
func (p *Process) Uptime(t record.Micros) (uptime record.Micros, ok bool) {
	if !t.IsUnix() {
		return t, t != 0
	}
	return t - p.JVM.Start, p.JVM.Start != 0
}

// InWindow reports whether t lies in the span that the samples were taken from.
func (p *Process) InWindow(t record.Micros) bool {
	return t != 0 && p.Selection != nil && p.Selection.Start <= t && t <= p.Selection.End
}

// WeightOf returns the weight of the blocks that match.
func (p *Process) WeightOf(match func(*Block) bool) Weight {
	var w Weight
	for _, b := range p.Blocks {
		if match(b) {
			w.Add(b.Weight)
		}
	}
	return w
}

// Unknown returns the weight of the samples that nothing owns.
func (p *Process) Unknown() Weight {
	return p.WeightOf(func(b *Block) bool { return b.Source == record.SourceUnknown })
}

// Weight returns the weight of p.Blocks, which is p.Total unless [Process.Only] left some out.
func (p *Process) Weight() Weight { return p.WeightOf(func(*Block) bool { return true }) }
