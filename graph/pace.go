package graph

import (
	"time"

	"github.com/dbn/dbn/internal/kernel"
)

// pace finds out whether a short program is quicker on one thread. It can be where cores share no cache, which
// no table tells and a virtual machine may change at any time. The results are the same either way.
type pace struct {
	runs         int
	alone        bool
	usual, other time.Duration // the quickest run of each way, in this period
}

const (
	pacePeriod = 500 // runs
	paceTrial  = 5   // runs of each way, enough to refill the caches
	shortRun   = 400 * time.Microsecond
)

// next says how to do the next run, and where its time counts, if it does.
func (p *pace) next() (alone bool, quickest *time.Duration) {
	left := pacePeriod - p.runs%pacePeriod
	p.runs++
	switch {
	case left == pacePeriod:
		p.alone = p.alone != (p.other > 0 && p.other < p.usual*19/20)
		p.usual, p.other = 0, 0
	case left <= paceTrial && (p.alone || p.usual < shortRun):
		return !p.alone, &p.other
	case left <= 2*paceTrial:
		return p.alone, &p.usual
	}
	return p.alone, nil
}

func (p *pace) run(program func() error) error {
	alone, quickest := p.next()
	if alone {
		defer kernel.HoldPool()()
	}
	if quickest != nil {
		defer func(start time.Time) { record(quickest, time.Since(start)) }(time.Now())
	}
	return guard("run", program)
}

func record(quickest *time.Duration, took time.Duration) {
	if *quickest == 0 || took < *quickest {
		*quickest = took
	}
}
