// Command studies draws the plot of a study in docs/studies.md from its sweep's folder, and prints the figures
// that dbn report does not.
//
//	go run ./studies NUMBER FOLDER PICTURE
package main

import (
	"cmp"
	"context"
	"errors"
	"log"
	"math"
	"os"

	"github.com/pelletier/go-toml/v2"

	"github.com/dbn/dbn/experiment"
	"github.com/dbn/dbn/experiment/sweep/report"
	"github.com/dbn/dbn/viz"
)

// study says how its arms are told apart, and what to draw of them.
type study struct {
	by   []string
	draw func(ctx context.Context, f folder) (viz.Picture, error)
}

var studies = map[string]study{
	"1": {[]string{"pretrain.epochs"}, learning},
	"2": {[]string{"pretrain.epochs", "layers"}, errorBy("hidden layers", depth)},
	"3": {[]string{"pretrain.epochs", "budget"}, errorBy("log10 of the number of labels", logLabels)},
	"4": {[]string{"pretrain.epochs", "finetune.epochs"}, paths},
	"5": {[]string{"gradient", "pretrain.epochs"}, likelihoodByTime},
	"6": {[]string{"net", "budget"}, errorBy("log10 of the number of labels", logLabels)},
}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 3 || studies[args[0]].draw == nil {
		return errors.New("usage: studies NUMBER FOLDER PICTURE, with a number from 1 to 6")
	}
	s := studies[args[0]]
	f, err := readFolder(args[1], s.by)
	if err != nil {
		return err
	}
	picture, err := s.draw(ctx, f)
	if err != nil {
		return err
	}
	return picture.Save(args[2])
}

func learning(_ context.Context, f folder) (viz.Picture, error) {
	curves, err := f.Curves()
	if err != nil {
		return viz.Picture{}, err
	}
	return curves[0], nil
}

// errorBy plots each arm's test error against something that all the runs of a setting share.
func errorBy(xLabel string, x func(*experiment.Result) float64) func(context.Context, folder) (viz.Picture, error) {
	return func(_ context.Context, f folder) (viz.Picture, error) {
		series, err := f.series(func(row *report.Row) (float64, float64, error) {
			return x(row.Trials[0].Result), 100 * row.Score.Mean, nil
		})
		if err != nil {
			return viz.Picture{}, err
		}
		return viz.Curves("Mean test error", xLabel, "percent", series...)
	}
}

func depth(r *experiment.Result) float64 {
	var recipe struct{ Layers []int }
	_ = toml.Unmarshal([]byte(r.Recipe), &recipe) // dbn wrote it, and the report has checked its hash
	return float64(len(recipe.Layers))
}

func logLabels(r *experiment.Result) float64 {
	return math.Log10(cmp.Or(r.Figures["labelled_train_rows"], r.Figures["train_rows"]) + r.Figures["validation_rows"])
}
