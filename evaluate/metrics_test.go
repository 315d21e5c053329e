package evaluate_test

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/evaluate"
)

func wantFigures(t *testing.T, gotAndWant map[string][2]float64) {
	t.Helper()
	for name, pair := range gotAndWant {
		if !(math.Abs(pair[0]-pair[1]) < 1e-6) {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestClassifyTwoClasses(t *testing.T) {
	probabilities := datasets.Matrix{Columns: 2}
	for _, p := range []float32{0.9, 0.6, 0.6, 0.4, 0.1, 0.99} {
		probabilities.Values = append(probabilities.Values, 1-p, p)
	}
	set := &datasets.Set{Labels: []int{1, 1, 0, 0, 0, datasets.Unlabelled}, Classes: []string{"no", "yes"}}
	c, err := evaluate.Classify(probabilities, set)
	if err != nil {
		t.Fatal(err)
	}
	wantFigures(t, map[string][2]float64{
		"error":             {c.Error, 0.2},
		"baseline":          {c.BaselineError, 0.4},
		"balanced accuracy": {c.BalancedAccuracy, (2.0/3 + 1) / 2},
		"log loss":          {c.LogLoss, -math.Log(0.9*0.6*0.4*0.6*0.9) / 5},
		"precision":         {c.Classes[1].Precision, 2.0 / 3},
		"F1":                {c.Classes[1].F1, 0.8},
		"ROC-AUC":           {c.Ranking.ROCAUC, 5.5 / 6}, // a tie counts half
		"average precision": {c.Ranking.AveragePrecision, (1 + 2.0/3) / 2},
		"prevalence":        {c.Ranking.Prevalence, 0.4},
	})
	if want := [][]int{{2, 1}, {0, 2}}; !reflect.DeepEqual(c.Confusion, want) || !strings.Contains(c.String(), "→yes") {
		t.Errorf("want the confusion %v, got\n%v", want, c)
	}
}

func TestClassifyWithAnAbsentClass(t *testing.T) {
	probabilities := datasets.Matrix{Values: []float32{1, 0, 0, 1}, Columns: 2}
	c, err := evaluate.Classify(probabilities, &datasets.Set{Labels: []int{0, 0}, Classes: []string{"a", "b"}})
	if err != nil || c.Ranking != nil || c.BalancedAccuracy != 0.5 || math.IsInf(c.LogLoss, 0) {
		t.Errorf("got %+v, %v", c, err)
	}
	for _, labels := range [][]int{{0}, {0, 2}, {datasets.Unlabelled, datasets.Unlabelled}} {
		if _, err := evaluate.Classify(probabilities, &datasets.Set{Labels: labels, Classes: []string{"a", "b"}}); err == nil {
			t.Errorf("the labels %v were accepted", labels)
		}
	}
}

func TestRegress(t *testing.T) {
	targets := datasets.Matrix{Values: []float32{200_001, 5, 200_005, 5, float32(math.NaN()), 0}, Columns: 2}
	predictions := datasets.Matrix{Values: []float32{200_002, 5, 200_004, 7, 0, 0}, Columns: 2}
	r, err := evaluate.Regress(predictions, targets, []string{"price", "constant"})
	if err != nil {
		t.Fatal(err)
	}
	wantFigures(t, map[string][2]float64{
		"rows":        {float64(r.Rows), 2},
		"RMSE":        {r.Targets[0].RMSE, 1},
		"baseline":    {r.Targets[0].BaselineRMSE, 2},
		"R²":          {r.Targets[0].R2, 0.75},
		"constant R²": {r.Targets[1].R2, 0},
		"pooled RMSE": {r.Overall.RMSE, math.Sqrt(6.0 / 4)},
		"pooled MAE":  {r.Overall.MAE, 1},
	})
	if _, err := evaluate.Regress(predictions, targets, []string{"price"}); err == nil {
		t.Error("one name was accepted for two targets")
	}
}

func TestReconstructOverSeveralChunks(t *testing.T) {
	const width = 1 << 19
	rows := datasets.NewMatrix(3, width)
	rows.Row(0)[0], rows.Row(2)[0] = 3, 6
	r, err := evaluate.Reconstruct(t.Context(), func(chunk datasets.Rows) (datasets.Matrix, error) {
		return datasets.NewMatrix(chunk.Len(), width), nil
	}, rows)
	if err != nil {
		t.Fatal(err)
	}
	wantFigures(t, map[string][2]float64{"error": {r.Error, 15}, "baseline": {r.Baseline, 6}})
}
