package main

import (
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/dbn/dbn/internal/kernel"
)

// contender runs some steps of a workload, and says how long they took.
type contender struct {
	name  string
	time  func(steps int) (time.Duration, error)
	steps int    // in a timed block; 0 means 1
	pool  string // the library whose threads go on spinning after it, if any
}

// endless is work that calls pause after each step, and goes on until that fails.
type endless func(pause func() error) error

// stepwise makes a contender of endless work. The caller must stop it.
func stepwise(name string, work endless) (c *contender, stop func()) {
	stopped := errors.New("stopped")
	next, stop := iter.Pull(func(yield func(error) bool) {
		err := work(func() error {
			if !yield(nil) {
				return stopped
			}
			return nil
		})
		if !errors.Is(err, stopped) {
			yield(errors.Join(errors.New("the work ended early"), err))
		}
	})
	return timed(name, func() error {
		err, _ := next()
		return err
	}), stop
}

// timed makes a contender whose step is one call.
func timed(name string, step func() error) *contender {
	return &contender{name: name, time: func(steps int) (time.Duration, error) {
		start := time.Now()
		for range steps {
			if err := step(); err != nil {
				return 0, err
			}
		}
		return time.Since(start), nil
	}}
}

// warmUp finds how many steps fill a block. It runs at least the given number, unless they fill ten blocks.
func (c *contender) warmUp(least int) error {
	if _, err := c.time(1); err != nil { // the first step includes setting up
		return err
	}
	var spent time.Duration
	for steps, done := 1, 0; spent < *block || done < least && spent < 10**block; steps = min(2*steps, c.steps) {
		took, err := c.time(steps)
		if err != nil {
			return err
		}
		spent, done = spent+took, done+steps
		c.steps = max(1, int(*block*time.Duration(steps)/max(took, 1)))
	}
	return nil
}

// timings is the outcome of some rounds.
type timings struct {
	seconds []float64 // each contender's median for a step
	peak    float64   // the best rate of multiply-adds between the rounds, in FLOP/s
	rounds  int
}

// usualRound is the length of a round beyond which there are fewer of them.
const usualRound = 7 * time.Second

// interleave times a block of each contender in turn, for -rounds rounds. If a round takes longer than its
// allowance, there are only as many as fit in the time of that many allowances.
func interleave(allowance time.Duration, contenders ...*contender) (t timings, err error) {
	const settle = 250 * time.Millisecond // OpenMP's threads spin for 200 ms after their last work

	blocks, start, spinning := make([][]float64, len(contenders)), time.Now(), contenders[len(contenders)-1].pool
	for ; t.rounds < *rounds; t.rounds++ {
		if t.rounds > 0 && time.Since(start)*time.Duration(t.rounds+1) > allowance*time.Duration(*rounds*t.rounds) {
			break
		}
		for i, c := range contenders {
			if spinning != "" && spinning != c.pool {
				time.Sleep(settle)
			}
			if spinning = c.pool; i == 0 {
				t.peak = max(t.peak, kernel.Peak())
			}
			seconds, err := c.timeBlock()
			if err != nil {
				return t, err
			}
			blocks[i] = append(blocks[i], seconds)
		}
	}
	for _, seconds := range blocks {
		slices.Sort(seconds)
		t.seconds = append(t.seconds, (seconds[(t.rounds-1)/2]+seconds[t.rounds/2])/2)
	}
	return t, nil
}

func (c *contender) timeBlock() (secondsEach float64, err error) {
	steps := max(c.steps, 1)
	if steps > 1 { // refill the caches, and wake the threads
		if _, err := c.time(max(steps/10, 1)); err != nil {
			return 0, err
		}
	}
	took, err := c.time(steps)
	return took.Seconds() / float64(steps), err
}
