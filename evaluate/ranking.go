package evaluate

import (
	"cmp"
	"math"
	"slices"

	"github.com/dbn/dbn/datasets"
)

// Ranking is how well the rows of the second of two classes are ranked above those of the first.
type Ranking struct {
	Positive         string  `json:"positive"`
	ROCAUC           float64 `json:"roc_auc"`
	AveragePrecision float64 `json:"average_precision"`
	// Prevalence is the share of positive rows, and so the average precision of a constant score.
	Prevalence float64 `json:"prevalence"`
}

func rank(probabilities datasets.Matrix, labels []int) *Ranking {
	type scored struct {
		odds  float64 // still tells rows apart where a float32 probability has rounded to 1
		label int
	}
	var rows []scored
	for row, label := range labels {
		if p := probabilities.Row(row); label != datasets.Unlabelled {
			rows = append(rows, scored{float64(p[1]) / max(float64(p[0]), math.SmallestNonzeroFloat32), label})
		}
	}
	slices.SortFunc(rows, func(a, b scored) int { return cmp.Compare(b.odds, a.odds) })

	// Lower a threshold past each score. Tied rows pass it together.
	var negatives, positives, area, precisions float64
	for len(rows) > 0 {
		var tied [2]float64
		for odds := rows[0].odds; len(rows) > 0 && cmp.Compare(rows[0].odds, odds) == 0; rows = rows[1:] {
			tied[rows[0].label]++
		}
		area += tied[0] * (positives + tied[1]/2)
		negatives, positives = negatives+tied[0], positives+tied[1]
		precisions += tied[1] * positives / (positives + negatives)
	}
	return &Ranking{ROCAUC: area / (positives * negatives), AveragePrecision: precisions / positives, Prevalence: positives / (positives + negatives)}
}
