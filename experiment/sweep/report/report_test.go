package report

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dbn/dbn/experiment"
	"github.com/dbn/dbn/experiment/sweep"
	"github.com/dbn/dbn/train"
)

// setting is made-up results for seeds 1, 2 and so on. A test error below 0 is a missing trial, and a
// validation error of 0 is none.
type setting struct {
	arm, rate  string
	validation float64
	test       []float64
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeJSON(t *testing.T, path string, value any) {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, text, 0o644))
}

func folderOf(t *testing.T, settings ...setting) string {
	t.Helper()
	dir := t.TempDir()
	var trials []sweep.Trial
	for _, s := range settings {
		for i, test := range s.test {
			result := &experiment.Result{
				Part: "test", Recipe: fmt.Sprint(s, i), Figures: map[string]float64{"test_error": test},
				History: map[string][]train.Figures{"backprop": []train.Figures{{"loss": 1}, {"loss": test}, {"loss": 0}}[:3-i%2]},
			}
			if s.validation > 0 {
				result.Figures["validation_error"] = s.validation
			}
			trials = append(trials, sweep.Trial{Setting: sweep.Setting{{Key: "labels", Value: s.arm}, {Key: "rate", Value: s.rate}}, Seed: i + 1, ID: result.ID()})
			if test >= 0 {
				writeJSON(t, filepath.Join(dir, "trials", result.ID(), "result.json"), result)
			}
		}
	}
	writeJSON(t, filepath.Join(dir, "sweep.json"), trials)
	return dir
}

func read(t *testing.T, dir string, by ...string) *Report {
	t.Helper()
	r, err := Read(dir, by...)
	must(t, err)
	return r
}

func near(got, want float64) bool { return math.Abs(got-want) < 1e-6 }

func TestArmsAreChosenByValidationAndPairedBySeed(t *testing.T) {
	r := read(t, folderOf(t,
		setting{"a", "lucky on the test", 0.3, []float64{0.01, 0.01, 0.01, 0.01}},
		setting{"a", "best", 0.2, []float64{0.9, 0.1, 0.2, 0.3}},
		setting{"b", "one survivor", 0.1, []float64{0.01, -1, -1, -1}},
		setting{"b", "best", 0.2, []float64{-1, 0.09, 0.18, 0.27}},
	), "labels")
	for i, row := range r.Rows {
		if row.Best != (i%2 == 1) || (row.Difference != nil) != (i == 3) {
			t.Fatalf("row %d is %+v", i, row)
		}
	}
	const margin = 4.302653 * 0.01 / 1.732051 // t for 2 degrees of freedom, times SD over √3
	row, d := r.Rows[3], r.Rows[3].Difference
	if !near(row.Score.Mean, 0.18) || !near(row.Score.SD, 0.09) || row.Score.Count != 3 {
		t.Errorf("the score is %+v", row.Score)
	}
	if d.From != r.Rows[1] || d.Count != 3 || !near(d.Mean, -0.02) || !near(d.Low, -0.02-margin) || !near(d.High, -0.02+margin) {
		t.Errorf("the difference is %+v", *d)
	}
	for _, want := range []string{"18.00% ± 9.00%", "-2.00% from #2 (n=3)", "-4.48% to +0.48%", "labels=b rate=best, seed 1"} {
		if !strings.Contains(r.String(), want) {
			t.Errorf("no %q in\n%v", want, r)
		}
	}
	if curve := row.meanCurve(tuning, "loss"); len(curve) != 2 || !near(curve[1], 0.18) {
		t.Errorf("the mean curve is %v", curve)
	}
}

func TestNoChoiceWithoutValidation(t *testing.T) {
	dir := folderOf(t, setting{"a", "1", 0, []float64{0.1}}, setting{"a", "2", 0, []float64{0.2}})
	for key, want := range map[string]string{"labels": "no validation error", "depth": `["labels" "rate"]`, "rate,rate": "twice"} {
		if _, err := Read(dir, strings.Split(key, ",")...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("by %s: got %v", key, err)
		}
	}
	r := read(t, dir, "rate") // arms of one setting need no choice
	if d := r.Rows[1].Difference; !near(d.Mean, 0.1) || !math.IsNaN(d.Low) || strings.Contains(r.String(), "NaN") {
		t.Errorf("one seed gives\n%v", r)
	}
}

func TestLaterKeysAreHeldEqual(t *testing.T) {
	one := []float64{0.1}
	dir := folderOf(t, setting{"a", "1", 0.1, one}, setting{"a", "2", 0.1, one}, setting{"b", "1", 0.1, one}, setting{"b", "2", 0.1, one})
	rows := read(t, dir, "rate", "labels").Rows
	if rows[1].Difference.From != rows[0] || rows[2].Difference != nil || rows[3].Difference.From != rows[2] {
		t.Error("rates are not compared within each value of labels")
	}
	if text := read(t, dir, "rate").String(); !strings.Contains(text, "try --by rate,labels") {
		t.Errorf("no warning in\n%s", text)
	}
}

func TestTextStaysText(t *testing.T) {
	dir := folderOf(t, setting{"=<script>|*x*\x1b\n", "-1", 0.1, []float64{0.1}}, setting{"b", "1", 0.1, []float64{-1}})
	r := read(t, dir, "labels")
	must(t, r.Save(dir))
	for name, want := range map[string]string{
		"report.html": "<td>=&lt;script&gt;|*x*",
		"report.md":   `| =\<script\>\|\*x\*   | -1 |`,
		"report.csv":  "1,\"'=<script>|*x*\x1b\n\",-1,test_error,1,0.1,,0.1,,true,,,,,\n",
		"trials.csv":  "b,1,1,missing,",
	} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || !strings.Contains(string(text), want) || name == "report.html" && strings.Contains(string(text), "<script") {
			t.Errorf("%s lacks %q (%v):\n%s", name, want, err, text)
		}
	}
	if strings.Contains(r.String(), "\x1b") {
		t.Error("an escape code reaches the terminal")
	}
}

func TestLikelihoodOutranksReconstruction(t *testing.T) {
	dir := t.TempDir()
	var trials []sweep.Trial
	for i, nats := range []float64{-90, -80} {
		result := &experiment.Result{Part: "test", Recipe: fmt.Sprint(i), Figures: map[string]float64{
			"log_likelihood": nats - 1, "validation_log_likelihood": nats, "reconstruction_error": 1, "validation_reconstruction_error": float64(i),
		}}
		writeJSON(t, filepath.Join(dir, "trials", result.ID(), "result.json"), result)
		trials = append(trials, sweep.Trial{Setting: sweep.Setting{{Key: "arm", Value: "a"}, {Key: "rate", Value: result.Recipe}}, ID: result.ID()})
	}
	writeJSON(t, filepath.Join(dir, "sweep.json"), trials)
	if row := read(t, dir, "arm").Rows[1]; !row.Best || row.Figure != "test_negative_log_likelihood" || row.Score.Mean != 81 {
		t.Errorf("the likelier setting is %+v", row)
	}
}

func TestLikelihoodDoesNotJudgeWhatBackpropTrained(t *testing.T) {
	classifier := &experiment.Result{Part: "test", Figures: map[string]float64{"log_likelihood": -1, "test_error": 0.1}}
	autoencoder := &experiment.Result{Figures: map[string]float64{"log_likelihood": -1}, History: map[string][]train.Figures{"backprop": nil}}
	if a, b := measureOf(classifier).name, measureOf(autoencoder).name; a != "error" || b != reconstruction {
		t.Errorf("they are judged by %s and %s", a, b)
	}
}

func TestUnsoundComparisonsAreFlagged(t *testing.T) {
	const unvalidated, units = "not every setting has validation rows", "scaling changes what is modelled"
	for _, c := range []struct {
		figures map[string]float64
		want    string
	}{
		{map[string]float64{"test_error": 0.1, "validation_error": 0.1}, ""},
		{map[string]float64{"test_error": 0.1}, unvalidated},
		{map[string]float64{"reconstruction_error": 1, "validation_reconstruction_error": 1}, units},
	} {
		dir := t.TempDir()
		var trials []sweep.Trial
		for _, scaling := range []string{"unit", "standard"} {
			result := &experiment.Result{Part: "test", Recipe: scaling, Figures: c.figures}
			writeJSON(t, filepath.Join(dir, "trials", result.ID(), "result.json"), result)
			trials = append(trials, sweep.Trial{Setting: sweep.Setting{{Key: "scaling", Value: scaling}}, ID: result.ID()})
		}
		writeJSON(t, filepath.Join(dir, "sweep.json"), trials)
		text := read(t, dir).String()
		for _, warning := range []string{unvalidated, units} {
			if strings.Contains(text, warning) != (warning == c.want) {
				t.Errorf("want only the warning %q in\n%s", c.want, text)
			}
		}
	}
}
