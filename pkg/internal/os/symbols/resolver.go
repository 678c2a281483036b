// Package symbols names the native code that was sampled, from the binaries on
// this machine, and copies its bytes. It takes them only from a binary that it
// can tell is the recorded one.
package symbols

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/pkg/record"
)

// A Resolver observes modules and samples, in any order, and then names the
// sampled addresses. The zero value is ready to use.
type Resolver struct {
	// Root returns the directory under which a process's paths are looked up
	// first, such as /proc/PID/root for one in a container; "" for none.
	Root func(record.PID) string
	// DebugDir holds separate debug files; "" means /usr/lib/debug.
	DebugDir string

	modules map[record.PID][]record.Module
	sampled map[record.PID]map[record.Addr]int32 // the index in all
	all     []sighting
	// pending holds the samples that are still to be added to sampled.
	pending []sighting
	// recent gathers the sightings of a place, which saves most samples a look-up in sampled.
	recent  [1 << 14]sighting
	kernels map[record.Module]func() (*table, error)
}

const systemDebugDir = "/usr/lib/debug"

type place struct {
	addr record.Addr
	pid  record.PID
}

type sighting struct {
	place
	tally
}

type tally struct {
	time    record.Micros // at which the address was seen
	samples int64         // 0 for one that was only a caller
}

// Observe notes rec if it is a module, a sample or a site without a name, and keeps no reference to it.
func (r *Resolver) Observe(rec record.Record) {
	if r.sampled == nil {
		r.modules, r.sampled = map[record.PID][]record.Module{}, map[record.PID]map[record.Addr]int32{}
		r.kernels = map[record.Module]func() (*table, error){}
	}
	switch rec := rec.(type) {
	case *record.Sample:
		const batch = 16 << 10 // adding many at once keeps the tables in the processor's cache
		r.pending = append(r.pending, sighting{place{rec.Addr, rec.PID}, tally{rec.Time, 1}})
		if len(r.pending) == batch {
			r.addPending()
		}
	case *record.Site:
		if rec.Source == "" {
			r.pending = append(r.pending, sighting{place{rec.Addr, rec.PID}, tally{rec.Time, 0}})
		}
	case *record.Module:
		r.modules[rec.PID] = append(r.modules[rec.PID], *rec)
		if rec.Path == Kernel && len(r.kernels) == 0 {
			go r.kernel(*rec)() // the kernel is slow to list its names, so it starts now
		}
	}
}

func (r *Resolver) addPending() {
	for _, s := range r.pending {
		if slot := &r.recent[(s.addr^s.addr>>14)%record.Addr(len(r.recent))]; slot.place == s.place {
			slot.samples += s.samples
		} else {
			r.evict(slot)
			*slot = s
		}
	}
	r.pending = r.pending[:0]
}

// evict moves a slot of recent to sampled.
func (r *Resolver) evict(slot *sighting) {
	if slot.addr == 0 {
		return
	}
	seen := r.sampled[slot.pid]
	if seen == nil {
		seen = map[record.Addr]int32{}
		r.sampled[slot.pid] = seen
	}
	if i, ok := seen[slot.addr]; ok {
		r.all[i].tally = tally{slot.time, r.all[i].samples + slot.samples}
	} else {
		seen[slot.addr], r.all = int32(len(r.all)), append(r.all, *slot)
	}
	*slot = sighting{}
}

func (r *Resolver) kernel(m record.Module) func() (*table, error) {
	if r.kernels[m] == nil {
		r.kernels[m] = sync.OnceValues(func() (*table, error) { return loadKernel(&m, kallsymsPath, "/sys/kernel/notes") })
	}
	return r.kernels[m]
}

// Resolve returns the symbols that were sampled or were callers, the hottest with
// their code, and at most one warning: for the sampled binaries that gave no
// names. Windows modules are passed over.
func (r *Resolver) Resolve() (found []*record.Symbol, warnings []string) {
	defer forgetKernel()
	var functions []function
	// Each binary is loaded once and then dropped, whoever mapped it.
	type binary struct {
		root, path, buildID string
		inode               uint64
	}
	uses := map[binary][]use{}
	var order []binary
	for _, u := range r.uses() {
		m := u.module
		b := binary{path: m.Path, buildID: m.BuildID, inode: m.Inode}
		if r.Root != nil && m.PID != 0 {
			b.root = r.Root(m.PID)
		}
		if uses[b] == nil {
			order = append(order, b)
		}
		uses[b] = append(uses[b], u)
	}
	slices.SortStableFunc(order, func(a, b binary) int { return cmp.Compare(len(uses[b][0].places), len(uses[a][0].places)) })
	var unnamed []error // those that were sampled in most places first
	for _, b := range order {
		t, err := r.load(b.root, slices.MinFunc(uses[b], func(x, y use) int { return cmp.Compare(x.seen, y.seen) }))
		if err != nil {
			if !errors.Is(err, errNoSource) {
				unnamed = append(unnamed, fmt.Errorf("%s (%w)", b.path, err))
			}
			continue
		}
		for _, u := range uses[b] {
			functions = t.appendFunctions(functions, u)
		}
		t.close()
		keepHottestCode(functions, maxCode)
	}
	for _, f := range functions {
		found = append(found, f.Symbol)
	}
	return found, warn(unnamed)
}

// warn makes one warning out of the reasons why binaries gave no names.
func warn(unnamed []error) []string {
	const shown = 3
	if len(unnamed) == 0 {
		return nil
	}
	var list []string
	for _, err := range unnamed[:min(len(unnamed), shown)] {
		list = append(list, err.Error())
	}
	text := "no function names for " + strings.Join(list, ", ")
	if len(unnamed) > shown {
		text += fmt.Sprintf(" and %d more", len(unnamed)-shown)
	}
	switch all := errors.Join(unnamed...); {
	case errors.Is(all, errMissing), errors.Is(all, errDifferent), errors.Is(all, errChanged):
		text += "; to keep names, read a trace where and when it is recorded, and save the stream"
	case errors.Is(all, errUnproven):
		text += "; perf record --buildid-mmap always keeps build ids"
	}
	return []string{text}
}

// errNoSource is for a module that names are never read for.
var errNoSource = errors.New("no source of names")

func (r *Resolver) load(root string, u use) (*table, error) {
	m := u.module
	debugDir := cmp.Or(r.DebugDir, systemDebugDir)
	switch {
	case m.Path == Kernel:
		return r.kernel(*m)()
	case m.Path == vdso:
		return loadVDSO(m, debugDir)
	case m.PID == 0 || !strings.HasPrefix(m.Path, "/"):
		return nil, errNoSource
	}
	return loadELF(u, root, debugDir)
}

// A use is a module and the addresses that were sampled in it, in order.
type use struct {
	module *record.Module
	places []sighting
	seen   record.Micros // the latest time known at which it was mapped
}

// uses returns the modules that were sampled.
func (r *Resolver) uses() (uses []use) {
	r.addPending()
	for i := range r.recent {
		r.evict(&r.recent[i])
	}
	hits := map[*record.Module]*use{}
	shared := NewSpace(r.modules[0])
	own := map[record.PID]Space{}
	for pid := range r.sampled {
		own[pid] = NewSpace(r.modules[pid])
	}
	for _, s := range r.all {
		m := own[s.pid].At(s.addr, s.time)
		if m == nil {
			m = shared.At(s.addr, s.time)
		}
		if m == nil {
			continue
		}
		if hits[m] == nil {
			hits[m] = &use{module: m}
		}
		u := hits[m]
		u.places, u.seen = append(u.places, s), max(u.seen, s.time)
	}
	for _, pid := range slices.Sorted(maps.Keys(r.modules)) {
		for i := range r.modules[pid] {
			if u := hits[&r.modules[pid][i]]; u != nil {
				slices.SortFunc(u.places, func(a, b sighting) int { return cmp.Compare(a.addr, b.addr) })
				uses = append(uses, *u)
			}
		}
	}
	return uses
}
