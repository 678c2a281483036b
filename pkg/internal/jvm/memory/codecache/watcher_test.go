package codecache

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hotasm/hotasm/pkg/internal/codeset"
	"github.com/hotasm/hotasm/pkg/record"
)

// A watch is a watcher of a model, with what it has written.
type watch struct {
	*Watcher
	t     *testing.T
	codes map[record.CompileID]*record.Code
}

func (m *model) watch(t *testing.T, counts bool) *watch {
	w := &watch{t: t, codes: make(map[record.CompileID]*record.Code)}
	w.Watcher = m.jvm(counts).Watch(Options{PID: 1, FromNow: true, Emit: func(rec record.Record) {
		switch rec := rec.(type) {
		case *record.Code:
			if w.codes[rec.CompileID] != nil {
				t.Fatalf("compilation %d was written twice", rec.CompileID)
			}
			rec.Body, rec.Freed = slices.Clone(rec.Body), math.MaxInt64
			w.codes[rec.CompileID] = rec
		case *record.Invalidation:
			if rec.Freed {
				w.codes[rec.CompileID].Freed = rec.Time
			}
		}
	}})
	w.now = m.now
	w.scan(1)
	return w
}

func (w *watch) scan(times int) {
	for range times {
		if err := w.Scan(false); err != nil {
			w.t.Fatal(err)
		}
	}
}

// TestAChangingHeap lets the JVM work between scans, and in the middle of them.
func TestAChangingHeap(t *testing.T) {
	missed := 0
	for seed := range uint64(500) {
		random, m := rand.New(rand.NewPCG(seed, 0)), newModel()
		step := func() { m.step(random.IntN(9), random.IntN(100)) }
		for range seed % 50 { // enough that a scan does not probe them all
			m.step(0, random.IntN(3))
			m.step(2, 0)
		}
		counts := seed%2 == 0
		w := m.watch(t, counts)
		if seed%4 >= 2 {
			m.duringRead = func() {
				if random.IntN(40) == 0 {
					for range 1 + seed/4%2*uint64(random.IntN(10)) { // A scan can lose its processor for long.
						step()
					}
				}
			}
		}
		for range 40 {
			for range random.IntN(12) {
				step()
			}
			w.scan(1)
		}
		m.duringRead = nil
		w.scan(20)
		result := w.Finish()

		for _, c := range m.all {
			code := w.codes[c.id]
			if code == nil {
				missed++
				if c.until == math.MaxInt64 {
					t.Fatalf("seed %d: compilation %d is still there, and was not read", seed, c.id)
				}
				continue
			}
			body, err := code.Body.Decode()
			if err != nil || code.Name != c.name || code.Start != c.code.Start || code.End != c.code.End ||
				!bytes.Equal(body.Chunks[0].Bytes, bytes.Repeat([]byte{codeByte(c.id)}, c.code.Len())) {
				t.Fatalf("seed %d: %+v was read as %+v (%v)", seed, c, code, err)
			}
			for _, other := range m.all {
				if other != c && other.code.Start < code.End && code.Start < other.code.End &&
					other.from < code.Freed && code.Installed-codeset.Slack < other.until {
					t.Fatalf("seed %d: %+v, given the life %d to %d, would get the samples of %+v", seed, c, code.Installed, code.Freed, other)
				}
			}
		}
		if want := len(m.all) - len(w.codes); counts && result.Missed != want {
			t.Fatalf("seed %d: %d are said to be missed, want %d", seed, result.Missed, want)
		}
	}
	if missed == 0 {
		t.Error("no compilation came and went unseen, so the hard case was not tried")
	}
}

// On a busy machine the JVM may reuse a block between the reading of one header and the next.
func TestBytesThatPassedForAHeaderAreForgotten(t *testing.T) {
	for length := range 7 {
		for stalledRead := range 12 {
			m := newModel()
			compile := func() { m.step(0, 0); m.step(2, 0) }
			compile()
			w := m.watch(t, true)
			m.step(7, 0)
			m.step(7, 0)
			reads := 0
			m.duringRead = func() {
				if reads++; reads == 1+stalledRead {
					m.step(8, 0)
					m.step(8, 0)
					m.step(7, 2+3*length) // one buffer over both
				}
			}
			w.scan(1)
			m.duringRead = nil
			for range 5 {
				compile()
				w.scan(1)
			}
			if counts := w.Finish(); counts.Compilations != len(m.all) || counts.Missed != 0 {
				t.Errorf("after a stall at read %d: %+v, of %d compilations", stalledRead, counts, len(m.all))
			}
		}
	}
}

// A JVM that compiles without a pause commits more of its heap during most scans.
func TestAScanCostsWhatChanged(t *testing.T) {
	reads := func(existing int) (n int) {
		m := newModel()
		compile := func() {
			m.step(0, 0)
			m.step(2, 0)
			m.put(heapObject+8, m.top+segment)
		}
		for range existing {
			compile()
		}
		w := m.watch(t, true)
		w.scan(confirmScans + 1)
		const added = 10
		for range added {
			const heapRead = 4 // by then the scan knows where the heap ends
			first := n
			m.duringRead = func() {
				if n++; n == first+heapRead {
					compile()
				}
			}
			w.scan(1)
		}
		m.duringRead = nil
		w.scan(confirmScans + 1)
		if w.Finish(); len(w.codes) != existing+added {
			t.Fatalf("%d of %d compilations were read", len(w.codes), existing+added)
		}
		return n
	}
	if few, many := reads(35), reads(70); many > few*11/10 {
		t.Errorf("the same changes took %d reads among 35 compilations, and %d among 70", few, many)
	}
}

func TestALifeIsWholeWhereNothingWasLost(t *testing.T) {
	m := newModel()
	compile := func() { m.step(0, 0); m.step(2, 0) }
	compile()
	w := m.watch(t, true)
	w.scan(1)
	compile()
	m.unload(0) // a collection in the same gap
	w.scan(confirmScans + 1)
	m.unload(0)
	w.scan(confirmScans + 1)
	for _, c := range m.all {
		if code := w.codes[c.id]; code.Installed-codeset.Slack > c.from || code.Freed < c.until || code.Freed == math.MaxInt64 {
			t.Errorf("%+v was given the life %d to %d", c, code.Installed, code.Freed)
		}
	}
}

// No log tells when a stub came, so the code before it must not be given the gap.
func TestLoggedCodeDoesNotOutliveTheStubThatReplacesIt(t *testing.T) {
	m := newModel()
	m.step(0, 0)
	m.step(2, 0)
	w := m.watch(t, true)
	w.Logged = true
	m.unload(0)
	block := m.allocate(2)
	m.put(block+16, libraryAt, adapterName, m.end(block)-block)
	w.scan(confirmScans + 1)
	if c := m.all[0]; block != c.block || w.codes[c.id].Freed > c.until {
		t.Errorf("%+v lives until %d, though a stub is at %v", c, w.codes[c.id].Freed, block)
	}
}

func TestMethodsAreCheckedAgainOnlyIfTheyCanHaveChanged(t *testing.T) {
	for _, redefines := range []record.Addr{0, 1} {
		m := newModel()
		m.put(redefinesAt, redefines)
		w := m.watch(t, true)
		m.step(0, 0)
		m.step(2, 0)
		w.scan(1)
		m.live = nil // so that the next method takes its place, with no unloading counted
		m.step(0, 0)
		m.step(2, 0)
		w.scan(1)
		w.Finish()
		if got, want := w.codes[2].Name, m.all[redefines].name; got != want {
			t.Errorf("where agents may redefine = %d, the second compilation is %s, want %s", redefines, got, want)
		}
	}
}
