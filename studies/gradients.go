package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"time"

	"github.com/dbn/dbn/experiment"
	"github.com/dbn/dbn/experiment/sweep/report"
	"github.com/dbn/dbn/train"
	"github.com/dbn/dbn/viz"
)

// likelihoodByTime trains each best setting once more, alone: a sweep's own times are of jobs side by side.
func likelihoodByTime(ctx context.Context, f folder) (viz.Picture, error) {
	series, err := f.series(func(row *report.Row) (float64, float64, error) {
		seconds, err := secondsToPretrain(ctx, filepath.Join(f.pathOf(row.Trials[0]), "recipe.toml"))
		fmt.Printf("%v: %.3g s, %.2f ± %.2f nats\n", row.Setting, seconds, -row.Score.Mean, row.Score.SD)
		return math.Log10(seconds), -row.Score.Mean, err
	})
	if err != nil {
		return viz.Picture{}, err
	}
	return viz.Curves("Exact log-likelihood of test rows", "log10 of seconds of training", "nats an image", series...)
}

func secondsToPretrain(ctx context.Context, recipeFile string) (seconds float64, err error) {
	recipe, err := experiment.ReadRecipe(recipeFile)
	if err != nil {
		return 0, err
	}
	var start time.Time
	err = experiment.TrainStack(ctx, recipe, experiment.Options{Callbacks: []train.Callback{func(p *train.Progress) error {
		if p.Event == train.Started {
			start = time.Now()
		}
		seconds = time.Since(start).Seconds()
		return nil
	}}})
	return seconds, err
}
