package main

import (
	"fmt"
	"runtime"
	"time"

	"github.com/dbn/dbn/train"
)

var (
	scaledCD      = workload{name: "cd1"}
	scaledSGD     = workload{name: "mlp", Kind: mlp}
	scaledAdam    = workload{name: "mlp-adam-dropout", Kind: mlp, Adam: true, Dropout: true}
	scaledPredict = workload{name: "predict", Kind: predict, Batch: 1000}
	servable      = []workload{scaledCD, scaledSGD}
)

// scaling holds dbn against itself.
func scaling() table {
	t := table{
		group: "scaling", caption: "dbn against itself. The ratio is of the second figure to the first.",
		header: "| row | figures | first | second | ratio | peak GFLOP/s | rounds |\n|---|---|--:|--:|--:|--:|--:|",
	}
	for _, w := range []workload{scaledCD, scaledSGD, scaledAdam} {
		t.rows = append(t.rows, row{"late-" + w.name, w.lateEpoch})
	}
	for _, w := range []workload{scaledCD, scaledSGD, scaledPredict} {
		t.rows = append(t.rows, row{"threads-" + w.name, w.threads})
	}
	for _, w := range servable {
		t.rows = append(t.rows, row{"processes-" + w.name, w.twoProcesses})
	}
	t.rows = append(t.rows, row{"tenfold-rows", tenfoldRows})
	return t
}

// pair interleaves two contenders, and gives their line of the table.
func pair(unit string, first, second *contender) ([][]string, error) {
	t, err := interleave(usualRound, first, second)
	if err != nil {
		return nil, err
	}
	return [][]string{{
		fmt.Sprintf("ms %s: %s, %s", unit, first.name, second.name), milliseconds(t.seconds[0]), milliseconds(t.seconds[1]),
		times(t.seconds[1] / t.seconds[0]), gigaflops(t.peak), fmt.Sprint(t.rounds),
	}}, nil
}

// lateEpoch shows whether training slows down, as it would on denormals. Each round sets the first epoch of a
// fresh run against the next epoch of one that has done 99.
func (w workload) lateEpoch(s *benchmark) ([][]string, error) {
	w.data = mnistSample
	j, err := w.prepare(s)
	if err != nil {
		return nil, err
	}
	epochsAfter := func(skipped int) (c *contender, stop func(), err error) {
		c, stop = stepwise(fmt.Sprint("epoch ", skipped+1), func(pause func() error) error {
			return j.train(func(p *train.Progress) error {
				if p.Event == train.Stepped {
					return nil
				}
				return pause()
			})
		})
		_, err = c.time(1 + skipped) // the first pause is at the start
		return c, stop, err
	}
	late, stop, err := epochsAfter(99)
	defer stop()
	if err != nil {
		return nil, err
	}
	return pair("an epoch", &contender{name: "epoch 1", time: func(int) (time.Duration, error) {
		fresh, stop, err := epochsAfter(0)
		defer stop()
		if err != nil {
			return 0, err
		}
		return fresh.time(1)
	}}, late)
}

// threads runs the steps of one job on every thread and on one, in turn.
func (w workload) threads(s *benchmark) ([][]string, error) {
	j, err := w.prepare(s)
	if err != nil {
		return nil, err
	}
	all, stop := stepwise("every thread", j.run)
	defer stop()
	if err := all.warmUp(j.warmUpSteps()); err != nil {
		return nil, err
	}
	return pair("a step", all, &contender{name: "one", steps: all.steps, time: func(steps int) (time.Duration, error) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		return all.time(steps)
	}})
}

// tenfoldRows runs the command on two CSV files, for one epoch of each phase.
func tenfoldRows(s *benchmark) ([][]string, error) {
	var (
		commands   []*command
		contenders []*contender
	)
	for _, rows := range []int{6000, 60_000} {
		path, err := saveCSV(s.folder, patterns(rows, 784, 20))
		if err != nil {
			return nil, err
		}
		c, err := s.trainCommand("backprop-2006", "--data", path, "--label", "class", "--set", "pretrain.epochs=1", "--set", "finetune.epochs=1")
		if err != nil {
			return nil, err
		}
		commands, contenders = append(commands, c), append(contenders, timed(fmt.Sprint(rows, " rows"), c.run))
	}
	lines, err := pair("a run", contenders[0], contenders[1])
	if few, many := float64(commands[0].peakKiB)/1024, float64(commands[1].peakKiB)/1024; few > 0 {
		lines = append(lines, []string{"peak MiB", fmt.Sprintf("%.0f", few), fmt.Sprintf("%.0f", many), times(many / few), "", ""})
	}
	return lines, err
}
