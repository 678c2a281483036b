package tool

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastHeap is as much as a filter allocates in all on a large recording.
	leastHeap = 44 << 20
	// Up to usualHeap, a heap grows by half between collections, and past it by a quarter.
	usualHeap = 80 << 20
)

// prepareHeap spares a stage that lives for a second its many small collections
// and page faults, which are about a tenth of the pipeline's processor time. Nothing is
// collected while the heap is under leastHeap. GOGC=100 turns this off, to measure what it saves.
func prepareHeap() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	adviseHugePages(leastHeap)
	paceCollector(leastHeap)
}

// paceCollector sets the goal of the next collection, and runs again after it. The
// goal never falls, since memory that the process has had once adds nothing to its peak.
func paceCollector(goal uint64) {
	const smallest = 4 << 20 // The runtime takes no heap to be smaller.
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	size := live[0].Value.Uint64()
	goal = max(goal, min(size+size/2, usualHeap), size+size/4)
	debug.SetGCPercent(int(100 * (goal - size) / max(size, smallest)))
	runtime.AddCleanup(new([64]byte), paceCollector, goal)
}
