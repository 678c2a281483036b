package codecache

import (
	"testing"

	"github.com/hotasm/hotasm/pkg/record"
)

func TestThePaceFollowsTheRiskOfLosingCode(t *testing.T) {
	var p pace
	want := func(when string, logged, held bool, now, pause record.Micros) {
		t.Helper()
		if got := p.pause(logged, held, now); got != pause {
			t.Errorf("%s: the pause is %d us, want %d", when, got, pause)
		}
	}
	want("at first", true, true, 1, calmPause)
	want("where the JVM can exit unseen", true, false, 1, waryPause)
	want("without a log", false, true, 1, alonePause)
	p.hurry(1)
	want("after one sign", true, true, 2, waryPause)
	p.hurry(2)
	want("after another", true, true, 3, hurriedPause)
	want("long after that", true, true, 3+hurryTime, waryPause)
}
