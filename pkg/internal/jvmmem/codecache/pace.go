package codecache

import (
	"slices"

	"github.com/hotasm/hotasm/pkg/record"
)

const (
	// Without a log, the time between looks is how well a lifetime is known.
	alonePause = 4 * record.Millisecond
	// With one, looks need only catch code before it is freed, which seldom is soon.
	calmPause    = 250 * record.Millisecond
	waryPause    = 50 * record.Millisecond
	hurriedPause = 8 * record.Millisecond
	shortLife    = 4 * waryPause
	hurryTime    = 2 * record.Second
	// Where finding changes is costly, it gets one part in costRatio of the time.
	costRatio = 30
	maxPause  = 100 * record.Millisecond
)

// A pace chooses the time between looks.
type pace struct {
	// A look that was merely descheduled must not slow those that follow, so
	// the cheapest of the last few counts.
	costs      [8]record.Micros
	scans      int
	wary       bool // code may go within a calm pause
	hurryUntil record.Micros
}

// scanned notes how long it took to find the changes.
func (p *pace) scanned(cost record.Micros) {
	p.costs[p.scans%len(p.costs)] = cost
	p.scans++
}

// hurry notes a sign that code does not live long.
func (p *pace) hurry(now record.Micros) {
	if p.wary {
		p.hurryUntil = now + hurryTime
	}
	p.wary = true
}

// pause returns the time until the next look. held says that the JVM cannot
// exit without a last one.
func (p *pace) pause(logged, held bool, now record.Micros) record.Micros {
	pause := calmPause
	switch {
	case !logged:
		pause = alonePause
	case now < p.hurryUntil:
		pause = hurriedPause
	case p.wary || !held:
		pause = waryPause
	}
	return max(pause, min(costRatio*slices.Min(p.costs[:]), maxPause))
}
