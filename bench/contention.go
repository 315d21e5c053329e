package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"
)

// twoProcesses gives two processes every core at once. If neither starves the other, a step takes at most twice
// as long as it does alone.
func (w workload) twoProcesses(*benchmark) (lines [][]string, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var both []*contender
	for range 2 {
		p, startErr := start(exec.Command(self, "-serve", w.name))
		if startErr != nil {
			return nil, startErr
		}
		defer func() { err = errors.Join(err, p.stop()) }()
		c := p.contender("alone")
		if err := c.warmUp(w.withDefaults().warmUpSteps()); err != nil {
			return nil, err
		}
		c.steps *= 3 // a block must span many of the scheduler's time slices
		both = append(both, c)
	}
	return pair("a step", both[0], &contender{name: "the slower of two", steps: both[0].steps, time: func(steps int) (time.Duration, error) {
		var (
			running sync.WaitGroup
			took    [2]time.Duration
			errs    [2]error
		)
		for i, c := range both {
			running.Go(func() { took[i], errs[i] = c.time(steps) })
		}
		running.Wait()
		return max(took[0], took[1]), errors.Join(errs[:]...)
	}})
}

// serveSteps is one of those two processes.
func serveSteps(name string) error {
	i := slices.IndexFunc(servable, func(w workload) bool { return w.name == name })
	if i < 0 {
		return fmt.Errorf("-serve takes one of %v", names(servable))
	}
	j, err := servable[i].prepare(&benchmark{})
	if err != nil {
		return err
	}
	ours, stop := stepwise(name, j.run)
	defer stop()
	for requests := json.NewDecoder(os.Stdin); ; {
		var request stepsRequest
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		took, err := ours.time(request.Steps)
		if err != nil {
			return err
		}
		fmt.Println(took.Seconds())
	}
}
