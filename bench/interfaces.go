package main

import (
	"fmt"
	"log"
	"time"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/pretrain"
	"github.com/dbn/dbn/train"
)

// interfaces holds each way into the library against the bare steps of one run: the recipe backprop-2006 on
// MNIST, cut to -epochs.
func interfaces() table {
	return table{
		group: "interfaces", caption: "Seconds for one run. The bare steps are its calls of `graph.Program.Run`.",
		header: "| row | interface | seconds | ratio to bare steps | peak GFLOP/s | rounds |\n|---|---|--:|--:|--:|--:|",
		rows:   []row{{"front-ends", timeFrontEnds}},
	}
}

func timeFrontEnds(s *benchmark) (lines [][]string, err error) {
	digits, err := loadMNIST()
	if err != nil {
		return nil, err
	}
	command, err := s.trainCommand("backprop-2006", "--data", "mnist",
		"--set", fmt.Sprint("pretrain.epochs=", *epochs), "--set", fmt.Sprint("finetune.epochs=", *epochs))
	if err != nil {
		return nil, err
	}
	var bare time.Duration
	contenders := []*contender{
		{name: "Go API", time: func(int) (api time.Duration, err error) {
			api, bare, err = timeAPI(digits)
			return api, err
		}},
		{name: "bare steps", time: func(int) (time.Duration, error) { return bare, nil }},
		timed("command", command.run),
	}
	if err := findKernel(); err != nil {
		log.Printf("the notebook is skipped: %v", err)
	} else {
		contenders = append(contenders, &contender{name: "notebook cell", time: func(int) (time.Duration, error) { return timeCell(s.folder) }})
	}

	t, err := interleave(4*usualRound, contenders...)
	for i, seconds := range t.seconds {
		lines = append(lines, []string{contenders[i].name, fmt.Sprintf("%.2f", seconds), times(seconds / t.seconds[1]), gigaflops(t.peak), fmt.Sprint(t.rounds)})
	}
	return lines, err
}

// timeAPI times the run, and its bare steps. Their time depends on the batch and on the weights so far, so it is
// sampled within the run: now and then a step's program runs once more, off the run's clock.
func timeAPI(digits *datasets.Set) (api, bare time.Duration, err error) {
	const every = 10
	var repeats time.Duration
	callbacks := []train.Callback{func(p *train.Progress) error {
		if p.Event != train.Stepped || p.Step%every != every/2 {
			return nil
		}
		start := time.Now()
		err := p.Program.Run()
		repeats += time.Since(start)
		return err
	}}
	start := time.Now()
	err = pretrainAndTune(digits, deep, pretrain.Settings{Epochs: *epochs, Seed: 1, Callbacks: callbacks},
		finetune.Settings{Epochs: *epochs, InputDropout: 0.2, Dropout: 0.3, Seed: 1, Callbacks: callbacks})
	return time.Since(start) - repeats, every * repeats, err
}
