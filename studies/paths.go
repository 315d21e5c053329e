package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/experiment/sweep"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/viz"
)

// point is one net on its way through fine-tuning.
type point struct {
	outputs datasets.Matrix // for the test rows
	turn    float64         // the mean angle, in degrees, between a first-layer filter and its start
	shift   float64         // the length of the first layer's change, as a share of that of its start
}

// paths prints how far the filters have moved and how far apart the seeds are, and maps every net's outputs.
func paths(_ context.Context, f folder) (viz.Picture, error) {
	_, test, err := datasets.MNISTSample()
	if err != nil {
		return viz.Picture{}, err
	}
	var (
		outputs = datasets.Matrix{Columns: test.Len() * len(test.Classes)}
		groups  []int
		names   []string
	)
	for _, arm := range f.arms {
		for _, row := range arm.rows {
			var seeds []point
			for _, trial := range row.Trials {
				p, err := f.pointOf(trial, test)
				if err != nil {
					return viz.Picture{}, err
				}
				seeds, groups = append(seeds, p), append(groups, len(names))
				outputs.Values = append(outputs.Values, p.outputs.Values...)
			}
			name := fmt.Sprintf("%s, epoch %s", arm.name, valueOf(row, "finetune.epochs"))
			fmt.Printf("%s: test error %.2f%%; %s\n", name, 100*row.Score.Mean, summary(seeds))
			names = append(names, name)
		}
	}
	return viz.Codes("Each net's outputs on the test rows", outputs, groups, names)
}

func (f folder) pointOf(trial sweep.Outcome, test datasets.Rows) (p point, err error) {
	m, err := model.Load(f.pathOf(trial))
	if err != nil {
		return p, err
	}
	if p.outputs, err = m.Predict(test); err != nil {
		return p, fmt.Errorf("study 4 is of the sample's digits: %w", err)
	}
	before := tensors.Read[float64](tensors.Transposed(m.Stack[0].Weights))
	after := tensors.Read[float64](tensors.Transposed(m.Net[0].Weights))
	p.shift = floats.Distance(before, after, 2) / floats.Norm(before, 2)

	var angles []float64
	for first := 0; first < len(before); first += test.Width() {
		was, is := before[first:][:test.Width()], after[first:][:test.Width()]
		angles = append(angles, math.Acos(min(1, floats.Dot(was, is)/floats.Norm(was, 2)/floats.Norm(is, 2))))
	}
	p.turn = stat.Mean(angles, nil) * 180 / math.Pi
	return p, nil
}

func summary(seeds []point) string {
	var turns, shifts, gaps []float64
	for i, p := range seeds {
		turns, shifts = append(turns, p.turn), append(shifts, p.shift)
		for _, other := range seeds[:i] {
			gaps = append(gaps, disagreement(p.outputs, other.outputs))
		}
	}
	return fmt.Sprintf("filters turned %.1f° and moved %.1f%%; two seeds disagree on %.2f%% of rows",
		stat.Mean(turns, nil), 100*stat.Mean(shifts, nil), 100*stat.Mean(gaps, nil))
}

// disagreement is the share of rows that two nets put in different classes.
func disagreement(a, b datasets.Matrix) (share float64) {
	class := func(row []float32) int { return slices.Index(row, slices.Max(row)) }
	for i := range a.Len() {
		if class(a.Row(i)) != class(b.Row(i)) {
			share += 1 / float64(a.Len())
		}
	}
	return share
}
