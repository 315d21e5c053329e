package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbn/dbn/viz"
)

// mostCurves is as many as a reader can tell apart.
const mostCurves = 8

// plots names the figures of a result's history that are drawn, where they were measured.
var plots = []struct {
	title, figure string
	phases        []string
}{
	{"Fine-tuning: validation error", "validation_error", tuning},
	{"Fine-tuning: validation loss", "validation_loss", tuning},
	{"Fine-tuning: training loss", "loss", tuning},
	{"Pre-training of layer 1: reconstruction error", "reconstruction_error", []string{"layer 1"}},
}

var tuning = []string{"backprop", "up-down"}

// plotted returns the best of each arm or else every setting, and of too many those that validate best.
func (r *Report) plotted() []*Row {
	rows := finished(r.Rows)
	if len(r.by) > 0 {
		rows = r.winners()
	}
	slices.SortStableFunc(rows, byValidation)
	rows = rows[:min(len(rows), mostCurves)]
	slices.SortFunc(rows, func(a, b *Row) int { return a.number - b.number })
	return rows
}

// Curves draws the mean training curves of the HTML page, with that of the validation error first if there is one.
func (r *Report) Curves() (pictures []viz.Picture, err error) {
	rows := r.plotted()
	for _, plot := range plots {
		var series []viz.Series
		for _, row := range rows { // an empty one too, so that a setting has one colour in all plots
			series = append(series, viz.Series{Name: r.legend(row), Y: row.meanCurve(plot.phases, plot.figure)})
		}
		if !slices.ContainsFunc(series, func(s viz.Series) bool { return s.Y != nil }) {
			continue
		}
		picture, err := viz.Curves(plot.title, "epoch", strings.ReplaceAll(plot.figure, "_", " "), series...)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, picture)
	}
	return pictures, nil
}

func (r *Report) legend(row *Row) string {
	name := strings.Join(values(row.Setting), ", ")
	if len(r.by) > 0 {
		name = row.only(r.by).String()
	}
	return fmt.Sprintf("#%d %s", row.number, oneLine(name))
}

// meanCurve ends where the first seed stopped, since a mean over fewer seeds would jump there.
func (row *Row) meanCurve(phases []string, figure string) (means []float64) {
	seeds := results(row.Trials)
	for epoch := 0; ; epoch++ {
		var reached []float64
		for _, result := range seeds {
			for _, phase := range phases {
				if history := result.History[phase]; epoch < len(history) {
					if value, ok := history[epoch][figure]; ok {
						reached = append(reached, value)
					}
				}
			}
		}
		if len(reached) < len(seeds) {
			return means
		}
		means = append(means, summarise(reached).Mean)
	}
}
