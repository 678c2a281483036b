package codecache

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hotasm/hotasm/pkg/internal/jvm/memory/remote"
	"github.com/hotasm/hotasm/pkg/record"
)

// The model's address space.
const (
	libraryAt   = 0x1000
	nmethodName = libraryAt
	adapterName = libraryAt + 0x40
	scratchName = libraryAt + 0x20
	collectedAt = libraryAt + 0x80
	compiledAt  = libraryAt + 0x88
	redefinesAt = libraryAt + 0x90
	heapObject  = 0x2000
	freeListAt  = heapObject + 32
	segmentsAt  = heapObject + 0x100
	methodsAt   = 0x3000
	methodSize  = 0x100
	heapAt      = 0x8000
	heapEnd     = 0x10000
	segment     = 128
)

// A model is a code heap that allocates as HotSpot's does, in a memory of its own.
type model struct {
	memory []byte
	clock  record.Micros
	// duringRead, if set, lets the JVM run between any two reads.
	duringRead func()

	top      record.Addr
	free     []record.Addr // in address order
	scratch  []record.Addr
	building []record.Addr // allocated for an nmethod, and not yet filled in
	live     []*compilation
	all      []*compilation
}

// A compilation is the truth about one nmethod.
type compilation struct {
	id          record.CompileID
	name        string
	block, slot record.Addr
	code        remote.Range
	from, until record.Micros
}

func newModel() *model {
	m := &model{memory: make([]byte, heapEnd), top: heapAt, clock: 1e15}
	copy(m.memory[nmethodName:], "nmethod")
	copy(m.memory[scratchName:], "Compile::Fill_buffer")
	copy(m.memory[adapterName:], "I2C/C2I adapters")
	m.put(heapObject, heapAt, heapEnd, heapEnd, 7)
	copy(m.memory[segmentsAt:], bytes.Repeat([]byte{unusedSegment}, (heapEnd-heapAt)/segment))
	return m
}

func wordField(i int) field { return field{Offset: record.Addr(8 * i), Size: 8, Exists: true} }

func (m *model) jvm(counts bool) *JVM {
	word := wordField
	half := func(i int) field { return field{Offset: record.Addr(8 * i), Size: 4, Exists: true} }
	vm := &JVM{
		memory:      m,
		library:     &remote.Library{Range: remote.Range{Start: libraryAt, End: heapObject}},
		heaps:       []record.Addr{heapObject},
		cache:       remote.Range{Start: heapAt, End: heapEnd},
		segmentMaps: []segmentMap{{remote.Range{Start: heapAt, End: heapEnd}, segmentsAt, 7}},
		collections: word(collectedAt / 8),
		layout: &layout{
			heap: heapLayout{size: 48, low: word(0), high: word(1), limit: word(2), log2Segment: word(3), blockSize: 16, blockLen: word(0), blockUse: word(1)},
			blob: blobLayout{virtual: true, name: word(1), size: word(2), dataOffset: word(3), content: place{half(4)}, code: place{half(4)}},
			nmethod: nmethodLayout{size: 88, method: word(5), id: word(6), level: word(7), state: word(8), osrBCI: word(9),
				metadata: word(3), scopes: word(3), pcs: word(3), dependencies: word(10)},
			pcDesc: pcDescLayout{size: 8, pc: half(0)},
			method: methodLayout{constMethod: word(0), constSize: 24, pool: word(0), name: word(1), signature: word(2),
				poolSize: 8, holder: word(0), className: word(0), symbolLength: word(0), symbolBody: 8},
		},
	}
	if counts {
		vm.compiles, vm.unloads, vm.redefines = word(compiledAt/8), word(collectedAt/8), word(redefinesAt/8)
	}
	return vm
}

func (m *model) now() record.Micros {
	m.clock += 10 * record.Millisecond
	return m.clock
}

func (m *model) Read(addr record.Addr, into []byte) error {
	if m.duringRead != nil {
		m.duringRead()
	}
	if len(into) > 0 && (addr < libraryAt || addr > heapEnd || addr+record.Addr(len(into)) > heapEnd) {
		return errors.New("not mapped")
	}
	copy(into, m.memory[min(addr, heapEnd):])
	return nil
}

func (m *model) Gather(pieces []remote.Piece) {
	for i, p := range pieces {
		pieces[i].OK = m.Read(p.Addr, p.Bytes) == nil
	}
}

func (m *model) put(addr record.Addr, words ...record.Addr) {
	for i, w := range words {
		binary.LittleEndian.PutUint64(m.memory[int(addr)+8*i:], uint64(w))
	}
}

func (m *model) get(addr record.Addr) record.Addr { return remote.Pointer(m.memory[addr:]) }

func (m *model) end(block record.Addr) record.Addr { return block + m.get(block)*segment }

// allocate takes the end of the first free block that is large enough; it returns 0 if the heap is full.
func (m *model) allocate(segments record.Addr) (block record.Addr) {
	i := slices.IndexFunc(m.free, func(b record.Addr) bool { return m.get(b) >= segments })
	switch {
	case i < 0 && m.top+segments*segment > heapEnd:
		return 0
	case i < 0:
		block, m.top = m.top, m.top+segments*segment
	case m.get(m.free[i]) == segments:
		block = m.free[i]
		m.free = slices.Delete(m.free, i, i+1)
	default:
		m.put(m.free[i], m.get(m.free[i])-segments)
		block = m.end(m.free[i])
	}
	m.put(block, segments, 1)
	m.mark(block)
	m.link()
	return block
}

// mark enters a block in the segment map.
func (m *model) mark(block record.Addr) {
	for i := range m.get(block) {
		m.memory[segmentsAt+(block-heapAt)/segment+i] = byte(i)
	}
}

func (m *model) release(block record.Addr) {
	m.put(block+8, 0)
	i, _ := slices.BinarySearch(m.free, block)
	m.free = slices.Insert(m.free, i, block)
	m.link()
	for i := len(m.free) - 1; i > 0; i-- {
		if left, right := m.free[i-1], m.free[i]; m.end(left) == right {
			m.put(left, m.get(left)+m.get(right))
			m.mark(left)
			m.free = slices.Delete(m.free, i, i+1)
		}
	}
	m.link()
}

func (m *model) link() {
	at, freeSegments := record.Addr(freeListAt), record.Addr(0)
	for _, block := range m.free {
		m.put(at, block)
		at, freeSegments = block+16, freeSegments+m.get(block)
	}
	m.put(at, 0)
	m.put(freeListAt+8, m.top+freeSegments)
}

// step does one thing that a JVM does to its code heap; n says on what.
func (m *model) step(action, n int) {
	switch {
	case action <= 1:
		if block := m.allocate(record.Addr(2 + n%3)); block != 0 {
			m.building = append(m.building, block)
		}
	case action <= 4 && len(m.building) > 0:
		m.install(m.building[0])
		m.building = m.building[1:]
	case action <= 6 && len(m.live) > 0:
		m.unload(len(m.live) - 1 - n%len(m.live))
	case action == 7:
		if block := m.allocate(record.Addr(2 + n%3)); block != 0 {
			m.put(block+16, 0, scratchName, m.end(block)-block)
			for at := block + segment; at < m.end(block); at += segment {
				m.put(at, record.Addr(1+n%7), 1, 0, 0, 1) // Any bytes may look like a header.
			}
			m.scratch = append(m.scratch, block)
		}
	case len(m.scratch) > 0:
		m.release(m.scratch[0])
		m.scratch = m.scratch[1:]
	}
}

// install fills in an nmethod. Its class takes the first metadata that is not in use.
func (m *model) install(block record.Addr) {
	c := &compilation{id: record.CompileID(len(m.all) + 1), block: block, slot: methodsAt, from: m.now(), until: math.MaxInt64}
	for slices.ContainsFunc(m.live, func(other *compilation) bool { return other.slot == c.slot }) {
		c.slot += methodSize
	}
	class := fmt.Sprintf("C%04d", c.id)
	c.name = class + "::run"
	constMethod, pool, klass, symbols := c.slot+8, c.slot+32, c.slot+56, c.slot+64
	m.put(c.slot, constMethod, pool, 0, 1, klass, symbols+16, symbols+32, symbols)
	for i, text := range []string{class, "run", "()V"} {
		m.put(symbols+record.Addr(16*i), record.Addr(len(text)))
		copy(m.memory[int(symbols)+16*i+8:], text)
	}

	blob := block + 16
	size := m.end(block) - blob
	c.code = remote.Range{Start: blob + 88, End: blob + size - 16}
	m.put(blob, libraryAt, nmethodName, size, size-16, 88, c.slot, record.Addr(c.id), 1, 0, math.MaxUint64, size)
	for addr := c.code.Start; addr < c.code.End; addr++ {
		m.memory[addr] = codeByte(c.id)
	}
	m.put(c.code.End, math.MaxUint32, math.MaxInt32)
	m.put(compiledAt, record.Addr(c.id))
	m.live, m.all = append(m.live, c), append(m.all, c)
}

func codeByte(id record.CompileID) byte { return byte(id) | 0x80 }

func (m *model) unload(i int) {
	m.put(collectedAt, m.get(collectedAt)+1)
	m.live[i].until = m.now()
	m.release(m.live[i].block)
	m.live = slices.Delete(m.live, i, i+1)
}
