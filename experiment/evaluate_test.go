package experiment

import (
	"slices"
	"strings"
	"testing"
)

func TestEvaluateNeverTestsOnTrainingRows(t *testing.T) {
	rows, fresh := petRows(100, 1), petRows(30, 2)
	trained := mustTrain(t, pets(t), Options{})
	onAll := mustTrain(t, pets(t, Recipe{"test_share": 0}), Options{})
	reversed := slices.Clone(rows)
	slices.Reverse(reversed[1:])

	for name, c := range map[string]struct {
		run        *Result
		lines      []string
		asked, got string
		rows       float64
	}{
		"the same file":       {trained, rows, "", testPart, 20},
		"its training part":   {trained, rows, trainPart, trainPart, 80},
		"in another order":    {trained, reversed, "", testPart, 20},
		"with more rows":      {trained, slices.Concat(rows, fresh[1:]), "", testPart, 50},
		"new rows":            {trained, fresh, "", testPart, 30},
		"nothing is held out": {onAll, rows, "", trainPart, 100},
	} {
		r, err := Evaluate(t.Context(), c.run.Model, writeFile(t, c.lines...), EvaluateSettings{Part: c.asked})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if _, tested := r.Figures["test_error"]; r.Part != c.got || r.Figures[c.got+"_rows"] != c.rows || tested != (c.got == testPart) {
			t.Errorf("%s: want %v %s rows, got\n%v", name, c.rows, c.got, r)
		}
		if c.rows == 20 && r.Figures["test_error"] != trained.Figures["test_error"] {
			t.Errorf("%s: the error is not that of the run:\n%v", name, r)
		}
	}
	if _, tested := onAll.Figures["test_error"]; tested {
		t.Errorf("a run with no test rows reports\n%v", onAll)
	}
}

func TestUnseenClassIsTold(t *testing.T) {
	test := writeFile(t, append(petRows(10, 2), "1,1,long,ferret,1,1")...)
	told := false
	r := mustTrain(t, pets(t, Recipe{"test": test}), Options{Note: func(text string) { told = told || strings.Contains(text, "ferret") }})
	if !told || r.Classification.Rows != 10 {
		t.Errorf("told: %v; %d rows were judged", told, r.Classification.Rows)
	}
}
