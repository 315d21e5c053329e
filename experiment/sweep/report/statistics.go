package report

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const confidence = 0.95

// Summary describes one figure over seeds.
type Summary struct {
	Count int
	// SD is the sample standard deviation. It is NaN for fewer than two seeds, and so is Mean for none.
	Mean, SD float64
}

func summarise(values []float64) Summary {
	s := Summary{len(values), math.NaN(), math.NaN()}
	if s.Count == 1 {
		s.Mean = values[0]
	} else if s.Count > 1 {
		s.Mean, s.SD = stat.MeanStdDev(values, nil)
	}
	return s
}

// Difference is one row's score less another's, over the seeds that both have finished.
type Difference struct {
	From *Row
	Summary
	// Low and High bound the 95% confidence interval of the mean, by Student's t. They are NaN for one pair.
	Low, High float64
}

// less returns nil if the rows have no seed or no figure in common.
func (row *Row) less(other *Row) *Difference {
	theirs := map[int]float64{}
	for _, trial := range other.Trials {
		if trial.Result != nil {
			theirs[trial.Seed] = other.measure.score(trial.Result)
		}
	}
	var gaps []float64
	for _, trial := range row.Trials {
		if their, ok := theirs[trial.Seed]; ok && trial.Result != nil {
			gaps = append(gaps, row.measure.score(trial.Result)-their)
		}
	}
	if gaps == nil || row.measure != other.measure {
		return nil
	}
	s, margin := summarise(gaps), math.NaN()
	if n := float64(s.Count); n > 1 {
		margin = distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile((1+confidence)/2) * stat.StdErr(s.SD, n)
	}
	return &Difference{From: other, Summary: s, Low: s.Mean - margin, High: s.Mean + margin}
}
