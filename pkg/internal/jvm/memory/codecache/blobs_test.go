package codecache

import (
	"math/rand/v2"
	"testing"

	"github.com/hotasm/hotasm/pkg/record"
)

func FuzzFinder(f *testing.F) {
	f.Add(uint16(0), []byte{0xff})
	f.Add(uint16(heapAt+40), []byte{0, 0, 0, 0x80})
	f.Add(uint16(segmentsAt), []byte{1, 1, 1, 200})
	f.Fuzz(func(t *testing.T, at uint16, damage []byte) {
		m, random := newModel(), rand.New(rand.NewPCG(1, 2))
		for range 30 {
			m.step(random.IntN(9), random.IntN(100))
		}
		copy(m.memory[at:], damage)
		finder := m.jvm(true).NewFinder()
		finder.Advance(m.now())
		for addr := record.Addr(heapAt); addr < m.top; addr += 24 {
			if b := finder.At(addr); b != nil && !b.Code.Contains(addr) {
				t.Fatalf("%v is not in %+v", addr, b)
			}
		}
	})
}

func TestAFinderNeverConfirmsCodeThatWasFreed(t *testing.T) {
	m, random := newModel(), rand.New(rand.NewPCG(3, 4))
	finder, replaced := m.jvm(true).NewFinder(), 0
	for range 500 {
		m.step(random.IntN(9), random.IntN(100))
		finder.Advance(m.now())
		for _, c := range m.live {
			b := finder.At(c.code.Start)
			for !finder.Confirm() {
				b, replaced = finder.At(c.code.Start), replaced+1
			}
			if b == nil || b.CompileID != c.id || b.Name != c.name {
				t.Fatalf("at %s, the finder has %+v", c.name, b)
			}
		}
	}
	if replaced == 0 {
		t.Error("no address was used twice")
	}
}

// While a thaw copies frames onto the stack, some of those above it are still another thread's.
func TestNoCallerOfAThawIsBelieved(t *testing.T) {
	for name, want := range map[string]Kind{"StubRoutines::Cont thaw": Transition, "StubRoutines::cont_thaw": Transition, "StubRoutines::Cont thaw return barrier": Barrier} {
		if got := stubKind(name); got != want {
			t.Errorf("%s is of kind %d, want %d", name, got, want)
		}
	}
}
