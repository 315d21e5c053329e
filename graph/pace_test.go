package graph

import (
	"testing"
	"time"
)

func TestPaceFollowsTheQuickerWay(t *testing.T) {
	var p pace
	runsAlone := func(shared, alone time.Duration) (count int) {
		for run := range 2 * pacePeriod {
			isAlone, quickest := p.next()
			if quickest != nil {
				record(quickest, map[bool]time.Duration{false: shared, true: alone}[isAlone])
			}
			if isAlone && run >= pacePeriod {
				count++
			}
		}
		return count
	}
	for _, c := range []struct {
		shared, alone time.Duration
		want          int
	}{
		{100, 150, paceTrial},
		{150, 100, pacePeriod - paceTrial},
		{100, 150, paceTrial},
		{2 * shortRun, shortRun, 0}, // a long run is never tried alone
	} {
		if got := runsAlone(c.shared, c.alone); got != c.want {
			t.Errorf("%+v: %d runs of a period were alone", c, got)
		}
	}
}
