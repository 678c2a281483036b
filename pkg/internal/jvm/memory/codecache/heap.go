package codecache

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/pkg/internal/jvm/memory/remote"
	"github.com/hotasm/hotasm/pkg/record"
)

// A header is what the first bytes of a block tell.
type header struct {
	size record.Addr // of the block; 0 where the heap has never been used
	used bool
	link record.Addr // in a free block, the next free block
	identity
	state int // an nmethod's: negative until it is installed, positive once it is not entrant
}

// An identity tells a blob from the others that have been at its address.
type identity struct {
	name    record.Addr
	bytes   int
	compile record.CompileID // 0 unless it is an nmethod
}

// A block is a part of a heap that is free or holds one blob.
type block struct {
	addr record.Addr
	header
	lifetime

	fresh  header // what the latest probe found
	probed int    // the update in which that was
	raw    []byte // the blob's own header, if that probe found an nmethod that is yet to be read
}

// intact reports whether h shows the blob that b holds.
func (b *block) intact(h header) bool { return b.used && h.used && h.identity == b.identity }

// changed reports whether b's last probe found another block.
func (b *block) changed() bool {
	return b.fresh.size != b.size || b.fresh.used != b.used || b.used && !b.intact(b.fresh)
}

// A heap mirrors one CodeHeap (memory/heap.hpp): a chain of blocks, each with its
// length. Reading every header at every scan would cost too much, so an update
// reads those that can show a change, and the rest only when something was freed.
type heap struct {
	vm     *JVM
	names  *blobNames
	addr   record.Addr
	object []byte // the CodeHeap, as the last scan found it
	blocks []*block
	end    record.Addr // of the last block

	updates  int
	open     []*block // free, or with a blob that is yet to be read
	young    []*block // the latest blobs, which are the likeliest to go
	cursor   int      // the next block to be probed in turn
	probeAll bool     // the next scan must probe every block
	spare    []*block
	pieces   []remote.Piece
	buffer   []byte
}

const (
	youngBlocks = 16
	turnBlocks  = 8   // probed in turn at each scan, should a change leave no other sign
	idleFree    = 128 // with more free blocks, they are probed only if the CodeHeap changed
)

// A change is what a scan found.
type change struct {
	probed []*block // those that are still there
	added  []*block
	gone   []*block
}

// update brings h up to date, given the CodeHeap object. If the heap changed
// under the scan it reports false, and leaves h as it was.
func (h *heap) update(object []byte) (change, bool) {
	h.updates++
	committed := remote.Range{Start: h.vm.heap.low.Addr(object), End: h.vm.heap.high.Addr(object)}
	h.end = max(h.end, committed.Start)
	candidates, tail := h.candidates(!bytes.Equal(object, h.object)), &block{addr: h.end}
	ok := h.probe(append(candidates, tail), committed, object)

	c := change{probed: candidates}
	if ok && (h.showsFree(candidates, object) || h.probeAll) {
		c.probed = h.blocks
		ok = h.probe(h.blocks, committed, object)
	}
	// What lies before the first change stands.
	if i := slices.IndexFunc(c.probed, (*block).changed); i >= 0 {
		ok = ok && h.walk(&c, c.probed[i].addr, committed, object)
	} else if tail.fresh.size != 0 {
		ok = ok && h.walk(&c, h.end, committed, object)
	}
	h.probeAll = !ok
	if !ok {
		return change{}, false
	}
	h.object = append(h.object[:0], object...)
	return c, true
}

// candidates chooses the blocks to probe, in address order.
func (h *heap) candidates(changed bool) (chosen []*block) {
	choose := func(b *block) {
		if b.probed != h.updates {
			b.probed, chosen = h.updates, append(chosen, b)
		}
	}
	h.young = slices.DeleteFunc(h.young, func(b *block) bool { return b.status == gone })
	h.young = h.young[max(0, len(h.young)-youngBlocks):]
	for _, b := range h.young {
		choose(b)
	}
	for range min(turnBlocks, len(h.blocks)) {
		h.cursor = (h.cursor + 1) % len(h.blocks)
		choose(h.blocks[h.cursor])
	}
	h.open = slices.DeleteFunc(h.open, func(b *block) bool { return b.status != unread })
	for i, b := range h.open {
		if b.used || changed || i < idleFree {
			choose(b)
		}
	}
	slices.SortFunc(chosen, func(a, b *block) int { return cmp.Compare(a.addr, b.addr) })
	return chosen
}

// probe reads the headers of blocks into their fresh fields.
func (h *heap) probe(blocks []*block, committed remote.Range, object []byte) bool {
	size := h.vm.heap.blockSize + h.vm.nmethod.size
	for batch := range slices.Chunk(blocks, 1024) {
		h.buffer, h.pieces = slices.Grow(h.buffer[:0], len(batch)*size), h.pieces[:0]
		for i, b := range batch {
			n := min(size, max(0, int(committed.End-b.addr)))
			h.pieces = append(h.pieces, remote.Piece{Addr: b.addr, Bytes: h.buffer[i*size : i*size+n]})
		}
		h.vm.memory.Gather(h.pieces)
		for i, b := range batch {
			if !h.pieces[i].OK {
				return false
			}
			h.take(b, h.pieces[i].Bytes, object)
		}
	}
	return true
}

// probeNew is probe for a block that a walk has come upon. The first walk comes
// upon every block, so it reads ahead.
func (h *heap) probeNew(b *block, ahead *remote.Piece, committed remote.Range, object []byte) bool {
	const aheadSize = 256 << 10
	if len(h.blocks) > 0 {
		return h.probe([]*block{b}, committed, object)
	}
	end := min(b.addr+record.Addr(h.vm.heap.blockSize+h.vm.nmethod.size), committed.End)
	if end > ahead.Addr+record.Addr(len(ahead.Bytes)) {
		*ahead = remote.Range{Start: b.addr, End: min(b.addr+aheadSize, committed.End)}.Piece()
		if h.vm.memory.Read(ahead.Addr, ahead.Bytes) != nil {
			return false
		}
	}
	h.take(b, ahead.Bytes[b.addr-ahead.Addr:end-ahead.Addr], object)
	return true
}

// take notes what a probe of b read.
func (h *heap) take(b *block, data, object []byte) {
	b.fresh, b.probed = h.parse(data, object), h.updates
	if b.fresh.used && b.fresh.compile != 0 && (b.status != read || !b.intact(b.fresh)) {
		b.raw = append(b.raw[:0], data[h.vm.heap.blockSize:]...)
	}
}

func (h *heap) parse(data, object []byte) header {
	l := h.vm.layout
	if len(data) < l.heap.blockSize+remote.PointerSize {
		return header{}
	}
	blob := data[l.heap.blockSize:]
	parsed := header{
		size:     l.heap.blockLen.Addr(data) << (l.heap.log2Segment.Uint(object) % 32),
		used:     l.heap.blockUse.Uint(data) != 0,
		identity: identity{name: l.blob.name.Addr(blob), bytes: l.blob.size.Int(blob)},
	}
	if !parsed.used {
		parsed.link = remote.Pointer(blob) // FreeBlock::_link
	}
	if h.names.isNMethod(parsed.name) {
		if parsed.used && h.vm.isLeftOver(blob) {
			return header{size: parsed.size, used: true}
		}
		parsed.compile, parsed.state = record.CompileID(l.nmethod.id.Int(blob)), l.nmethod.state.Int(blob)
	}
	return parsed
}

// isLeftOver reports whether a blob's header is that of one that was freed. A
// block that has just been allocated still holds it, but for its first word,
// which was a link of the free list.
func (vm *JVM) isLeftOver(blob []byte) bool {
	first := remote.Pointer(blob)
	return vm.cache.Contains(first) || first == 0 && vm.blob.virtual
}

// findBlock returns the position that addr has among blocks.
func findBlock(blocks []*block, addr record.Addr) (int, bool) {
	return slices.BinarySearchFunc(blocks, addr, func(b *block, addr record.Addr) int { return cmp.Compare(b.addr, addr) })
}

// assumesBlob reports whether a blob is taken to be at addr that this scan has not probed.
func (h *heap) assumesBlob(addr record.Addr) bool {
	i, found := findBlock(h.blocks, addr)
	return found && h.blocks[i].status == read && h.blocks[i].probed != h.updates
}

// showsFree reports whether there is a sign that a blob that had been read was
// freed. A freed block that merges with no other shows only as the target of a
// link, from a free block or from the CodeHeap.
func (h *heap) showsFree(probed []*block, object []byte) (freed bool) {
	for i := 0; i+remote.PointerSize <= len(h.object); i += remote.PointerSize {
		if word := remote.Pointer(object[i:]); word != remote.Pointer(h.object[i:]) && h.assumesBlob(word) {
			freed = true
		}
	}
	for _, b := range probed {
		if b.changed() {
			// A block that grows has swallowed its neighbour.
			freed = freed || b.status == read || b.fresh.size > b.size && h.assumesBlob(b.addr+b.size)
		}
		if b.fresh.link != b.link && h.assumesBlob(b.fresh.link) {
			freed = true
		}
		b.link = b.fresh.link
	}
	return freed
}

// walk follows the chain of lengths from addr, reading only the headers that are
// new. It fails if the chain contradicts what the probes saw.
//
// An earlier walk may have been overtaken by the JVM, and have taken the middle of a
// blob for a header. Such bytes need never change, so the segment map decides.
func (h *heap) walk(c *change, addr record.Addr, committed remote.Range, object []byte) bool {
	current := func(b *block) header {
		if b.probed == h.updates {
			return b.fresh
		}
		return b.header
	}
	var ahead remote.Piece
	first, _ := findBlock(h.blocks, addr)
	blocks, old := h.spare[:0], h.blocks[first:]
	for {
		for ; len(old) > 0 && old[0].addr < addr; old = old[1:] {
			b := old[0]
			if b.intact(current(b)) && (b.probed != h.updates || h.vm.hopAt(b.addr) == 0) {
				return false
			}
			c.gone = append(c.gone, b)
		}
		var b *block
		if len(old) > 0 && old[0].addr == addr {
			b, old = old[0], old[1:]
			if now := current(b); !b.intact(now) && (b.used || now.used) {
				c.gone = append(c.gone, b)
				b = &block{addr: addr, header: now, raw: b.raw}
			}
		} else {
			b = &block{addr: addr}
			if !h.probeNew(b, &ahead, committed, object) || h.assumesBlob(b.fresh.link) {
				return false
			}
			b.header = b.fresh
		}
		size := current(b).size
		overruns := size > committed.End-addr
		// The heap has grown since the scan began, and the next scan starts here.
		if size == 0 || overruns && addr >= h.end {
			break
		}
		if overruns {
			return false
		}
		if b.status == unseen {
			c.added = append(c.added, b)
		}
		blocks, addr = append(blocks, b), addr+size
	}
	if addr < h.end { // A heap never shrinks, so one of two walks has gone astray.
		if h.vm.hopAt(addr) != unusedSegment {
			return false
		}
		c.gone = append(c.gone, old...)
	}

	for _, b := range c.gone {
		b.was, b.status = b.status, gone
	}
	for _, b := range c.added {
		b.status, h.open = unread, append(h.open, b)
		if b.used {
			h.young = append(h.young, b)
		}
	}
	c.probed = slices.DeleteFunc(slices.Clone(c.probed), func(b *block) bool { return b.status == gone })
	for _, b := range c.probed {
		b.size = b.fresh.size
	}
	h.blocks, h.spare, h.end = append(h.blocks[:first], blocks...), blocks, addr
	return true
}
