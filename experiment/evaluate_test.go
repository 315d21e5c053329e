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

func TestTestSourceNeverPassesOffTrainingRows(t *testing.T) {
	rows, fresh := petRows(100, 1), petRows(30, 2)
	for name, c := range map[string]struct {
		lines    []string
		part     string
		testRows float64
	}{
		"only training rows": {rows[:51], trainPart, 0},
		"some of them":       {slices.Concat(rows[:51], fresh[1:]), testPart, 30},
		"none":               {fresh, testPart, 30},
	} {
		test := writeFile(t, c.lines...)
		trained := mustTrain(t, pets(t, Recipe{"test": test}), Options{})
		evaluated, err := Evaluate(t.Context(), trained.Model, test, EvaluateSettings{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, r := range []*Result{trained, evaluated} {
			if r.Part != c.part || r.Figures["test_rows"] != c.testRows {
				t.Errorf("%s: want %s figures and %v test rows, got\n%v", name, c.part, c.testRows, r)
			}
		}
	}
}

func TestRepeatsThatTheDataExplainsAreKeptAndTold(t *testing.T) {
	rows := petRows(100, 1)
	twice := writeFile(t, slices.Concat(rows, rows[1:])...)
	for testRows, test := range map[float64]any{40: nil, 30: writeFile(t, slices.Concat(rows[:21], petRows(10, 2)[1:])...)} {
		var said string
		r := mustTrain(t, pets(t, Recipe{"data": twice, "test": test}), Options{Note: func(text string) { said += text + "\n" }})
		if !strings.Contains(said, "test rows equal a training row") || r.Figures["test_rows"] != testRows {
			t.Errorf("want %v test rows and a note, got\n%s%v", testRows, said, r)
		}
	}
}

func TestEvaluateRefusesLabelsThatMatchNoClass(t *testing.T) {
	m := mustTrain(t, pets(t), Options{}).Model
	_, err := Evaluate(t.Context(), m, writeFile(t, "height,weight,coat,kind,price,age", "1,1,long,ferret,1,1"), EvaluateSettings{})
	wantError(t, err, "one of the model's classes")
	if _, err := Evaluate(t.Context(), m, writeFile(t, "height,weight,coat,price,age", "1,1,long,1,1"), EvaluateSettings{}); err != nil {
		t.Errorf("with no label column: %v", err)
	}
}
