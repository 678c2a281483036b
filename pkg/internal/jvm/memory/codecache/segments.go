package codecache

import (
	"github.com/hotasm/hotasm/pkg/internal/jvm/memory/remote"
	"github.com/hotasm/hotasm/pkg/record"
)

// unusedSegment marks the part of a heap that lies after its last block.
const unusedSegment = 0xff

// A segmentMap is what stays the same of a CodeHeap.
type segmentMap struct {
	reserved    remote.Range
	segments    record.Addr
	log2Segment uint
}

// blockStart finds the block that holds addr through its heap's segment map, as
// CodeHeap::find_block_for does. Each byte of the map says how many segments to
// go back, and is 0 at the start of a block.
func (vm *JVM) blockStart(addr record.Addr) (start, heapEnd record.Addr, ok bool) {
	const window, maxWindows = 256, 1 << 12
	for _, h := range vm.segmentMaps {
		if !h.reserved.Contains(addr) {
			continue
		}
		var buffer [window]byte
		segment := (addr - h.reserved.Start) >> h.log2Segment
		for range maxWindows {
			first := segment - min(segment, window-1)
			hops := buffer[:segment-first+1]
			if vm.memory.Read(h.segments+first, hops) != nil {
				return 0, 0, false
			}
			for segment >= first {
				hop := record.Addr(hops[segment-first])
				switch {
				case hop == unusedSegment || hop > segment:
					return 0, 0, false
				case hop == 0:
					return h.reserved.Start + segment<<h.log2Segment, h.reserved.End, true
				}
				segment -= hop
			}
		}
	}
	return 0, 0, false
}

// hopAt returns the byte that the segment map has for addr, or 0 if it cannot be read.
func (vm *JVM) hopAt(addr record.Addr) byte {
	var hop [1]byte
	for _, h := range vm.segmentMaps {
		if h.reserved.Contains(addr) && vm.memory.Read(h.segments+(addr-h.reserved.Start)>>h.log2Segment, hop[:]) == nil {
			return hop[0]
		}
	}
	return 0
}
