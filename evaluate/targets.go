package evaluate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dbn/dbn/datasets"
)

// Regression is how well predictions fit the rows that have targets. Errors are in the targets' units.
type Regression struct {
	Rows int `json:"rows"`
	// Overall pools the errors of all targets, and averages their R².
	Overall Target   `json:"overall"`
	Targets []Target `json:"targets"`
}

// Target is the figures of one target.
type Target struct {
	Name         string  `json:"name,omitempty"`
	RMSE         float64 `json:"rmse"`
	BaselineRMSE float64 `json:"baseline_rmse"` // of always giving the mean of these rows
	MAE          float64 `json:"mae"`
	R2           float64 `json:"r2"` // 0 if the target is constant
}

// Regress compares predictions with targets, whose columns have the given names. A row with a NaN among its
// targets is passed over.
func Regress(predictions, targets datasets.Matrix, names []string) (*Regression, error) {
	if predictions.Len() != targets.Len() || predictions.Width() != targets.Width() || len(names) != targets.Width() {
		return nil, fmt.Errorf("the predictions are %v, but the targets are %v, with %d names", predictions, targets, len(names))
	}
	r, sums := &Regression{}, make([]errorSums, len(names))
	for row := range targets.Len() {
		if slices.ContainsFunc(targets.Row(row), func(y float32) bool { return math.IsNaN(float64(y)) }) {
			continue
		}
		r.Rows++
		for i, y := range targets.Row(row) {
			sums[i].add(predictions.Row(row)[i], y, r.Rows)
		}
	}
	if r.Rows == 0 {
		return nil, errors.New("no row has a target")
	}

	rows, columns := float64(r.Rows), float64(len(names))
	for i, s := range sums {
		target := Target{Name: names[i], RMSE: math.Sqrt(s.squared / rows), BaselineRMSE: math.Sqrt(s.scatter / rows), MAE: s.absolute / rows}
		if s.scatter > 0 {
			target.R2 = 1 - s.squared/s.scatter
		}
		r.Targets = append(r.Targets, target)
		r.Overall.RMSE = math.Hypot(r.Overall.RMSE, target.RMSE/math.Sqrt(columns))
		r.Overall.BaselineRMSE = math.Hypot(r.Overall.BaselineRMSE, target.BaselineRMSE/math.Sqrt(columns))
		r.Overall.MAE += target.MAE / columns
		r.Overall.R2 += target.R2 / columns
	}
	return r, nil
}

// String is a table of the targets.
func (r *Regression) String() string {
	var lines []string
	for _, t := range r.Targets {
		lines = append(lines, fmt.Sprintf("%s\t%.5g\t%.5g\t%.5g\t%.3f\t", t.Name, t.RMSE, t.BaselineRMSE, t.MAE, t.R2))
	}
	return aligned("target\tRMSE\tbaseline\tMAE\tR²\t", lines)
}

// errorSums adds up one column's errors, and its squared distances from its own mean by Welford's method.
type errorSums struct{ squared, absolute, mean, scatter float64 }

// add takes the nth row, counting from 1.
func (s *errorSums) add(predicted, actual float32, n int) {
	y := float64(actual)
	miss, shift := float64(predicted)-y, y-s.mean
	s.squared += miss * miss
	s.absolute += math.Abs(miss)
	s.mean += shift / float64(n)
	s.scatter += shift * (y - s.mean)
}
