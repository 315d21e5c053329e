package main

import (
	"cmp"
	"context"

	"github.com/dbn/dbn/evaluate"
	"github.com/dbn/dbn/experiment"
	"github.com/dbn/dbn/internal/setting"
	"github.com/dbn/dbn/model"
)

type evaluateCommand struct {
	Model string `arg:"" help:"A model file, or its folder."`
	sourceFlags
	Label      []string `placeholder:"COLUMN" help:"The label's column, if it is not named as in training."`
	Likelihood bool     `help:"Add the log-likelihood of the rows, and their pseudo-likelihood."`
	Runs       uint32   `default:"100" help:"Runs of annealed importance sampling."`
	Steps      uint32   `default:"14500" help:"Steps in each of those runs."`
	Draws      uint32   `default:"10" help:"Draws for each row, of the hidden layers or of binary data."`
	Seed       uint64   `default:"1" help:"The seed of the likelihood's draws."`
	JSON       bool     `help:"Print the result as JSON."`
}

func (c *evaluateCommand) Run(ctx context.Context) error {
	if err := cmp.Or(
		setting.Several.Check("--runs", float64(c.Runs)),
		setting.Positive.Check("--steps", float64(c.Steps)),
		setting.Several.Check("--draws", float64(c.Draws)),
	); err != nil {
		return err
	}
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	settings := experiment.EvaluateSettings{Open: c.openSettings(), Part: c.Part, Note: note}
	settings.Open.Labels = c.Label
	if c.Likelihood {
		settings.Likelihood = &evaluate.LikelihoodSettings{Runs: int(c.Runs), Steps: int(c.Steps), Draws: int(c.Draws), Seed: c.Seed}
	}
	result, err := experiment.Evaluate(ctx, m, c.Data, settings)
	if err != nil {
		return err
	}
	return printResult(result, c.JSON)
}
