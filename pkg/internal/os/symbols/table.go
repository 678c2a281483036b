package symbols

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/hotasm/hotasm/pkg/record"
)

// An entry is a function, at the addresses that its binary gives it.
type entry struct {
	start, end uint64 // end is start if the size is not known
	limit      uint64 // the end of its section, for want of a size
	name       string
	local      bool
}

// A table is the functions of one binary.
type table struct {
	// around returns tidy entries, among them any that holds addr.
	around func(addr uint64) []entry
	// bias returns what to add to the table's addresses for a mapping of it.
	bias func(*record.Module) (bias uint64, ok bool)
	// image is the binary itself; nil for the kernel.
	image *image
	// demangled is kept by address, since most functions are called by many.
	demangled map[uint64]string
}

func (t *table) close() {
	if t.image != nil && t.image.file != nil {
		t.image.file.Close()
	}
}

// tidy keeps one name for each address, in order, and gives every function an end.
func tidy(entries []entry) []entry {
	slices.SortFunc(entries, func(a, b entry) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(cmp.Compare(a.obscurity(), b.obscurity()), cmp.Compare(len(a.name), len(b.name)), strings.Compare(a.name, b.name))
	})
	entries = slices.CompactFunc(entries, func(a, b entry) bool { return a.start == b.start })
	for i := range entries {
		e := &entries[i]
		if e.end == e.start {
			e.end = e.limit
		}
		if i+1 < len(entries) {
			e.end = min(e.end, entries[i+1].start)
		}
	}
	return entries
}

// obscurity ranks the aliases of a function: malloc before __libc_malloc.
func (e entry) obscurity() int {
	n := len(e.name) - len(strings.TrimLeft(e.name, "_"))
	if e.local {
		n += 100
	}
	if e.end == e.start {
		n += 1000
	}
	return n
}

// at returns the function that holds an address of the binary. One that has no
// symbol has its bounds from the unwind tables.
func (t *table) at(addr uint64) (entry, bool) {
	entries := t.around(addr)
	i := sort.Search(len(entries), func(i int) bool { return entries[i].start > addr }) - 1
	if i >= 0 && addr < entries[i].end {
		return entries[i], true
	}
	if t.image == nil {
		return entry{}, false
	}
	start, end, ok := t.image.bounds(addr)
	if i >= 0 {
		start = max(start, entries[i].end)
	}
	if i+1 < len(entries) {
		end = min(end, entries[i+1].start)
	}
	return entry{start: start, end: end}, ok
}

// A function is a symbol with the number of its own samples.
type function struct {
	*record.Symbol
	samples int64
}

// appendFunctions appends each function that holds one of u's addresses.
func (t *table) appendFunctions(found []function, u use) []function {
	m := u.module
	bias, ok := t.bias(m)
	if !ok {
		return found
	}
	for places := u.places; len(places) > 0; {
		e, ok := t.at(uint64(places[0].addr) - bias)
		f := function{Symbol: &record.Symbol{PID: m.PID, Module: m.Path, Start: max(record.Addr(e.start+bias), m.Start), End: min(record.Addr(e.end+bias), m.End)}}
		if !ok || places[0].addr < f.Start || places[0].addr >= f.End {
			places = places[1:]
			continue
		}
		for ; len(places) > 0 && places[0].addr < f.End; places = places[1:] {
			f.samples += places[0].samples
		}
		f.Name = t.nameOf(e, m, bias)
		if f.samples > 0 {
			f.Code = t.codeOf(f.Symbol, m, bias)
		}
		found = append(found, f)
	}
	return found
}

// nameOf names a function that has no symbol by its place in the module's file.
func (t *table) nameOf(e entry, m *record.Module, bias uint64) string {
	if e.name == "" {
		return fmt.Sprintf("%s+%#x", path.Base(m.Path), e.start+bias-uint64(m.Start-m.Offset))
	}
	if t.demangled == nil {
		t.demangled = make(map[uint64]string)
	}
	if t.demangled[e.start] == "" {
		t.demangled[e.start] = Demangle(e.name)
	}
	return t.demangled[e.start]
}

// Demangle returns the name of a function as its source has it, without
// parameters or a symbol version. Any other name comes back as it is.
func Demangle(name string) string {
	const maxLength = 12 // as a power of two
	name, version, _ := strings.Cut(name, "@")
	name = strings.Clone(demangle.Filter(name, demangle.NoParams, demangle.NoClones, demangle.MaxLength(maxLength)))
	if version == "plt" {
		return name + "@plt"
	}
	return name
}
