// Package report sums up a sweep's folder over its seeds, and compares its settings: as text, CSV, Markdown
// and HTML. See docs/sweeps.md.
package report

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/dbn/dbn/experiment"
	"github.com/dbn/dbn/experiment/sweep"
)

// Report is the figures of a sweep, as far as it has run.
type Report struct {
	// Rows has one for each setting, in the order of the grid.
	Rows []*Row

	title  string
	by     []string
	trials []sweep.Outcome
}

// Row is one setting, over the seeds that have finished.
type Row struct {
	Setting sweep.Setting
	// Figure names what Score sums up, such as "test_error". It is "" if no seed has finished.
	Figure string
	Score  Summary
	// Validation is the same figure on the validation rows.
	Validation Summary
	// Best says that the setting stands for its arm.
	Best bool
	// Difference compares Score with that of another row. It is nil for the rows that others are compared
	// with, where no seed pairs up, and for settings that lost within their arm.
	Difference *Difference
	// Trials has one for each seed, finished or not.
	Trials []sweep.Outcome

	number  int // counts from 1
	measure measure
}

// Read sums up the sweep in a folder, and compares each setting with the first.
//
// Given keys of the grid, it compares arms instead. An arm is the settings that agree on those keys, and the
// one with the lowest mean validation error stands for it. Each arm is compared with the first that differs
// from it only in the first key.
func Read(dir string, by ...string) (*Report, error) {
	trials, err := sweep.Outcomes(dir)
	if err != nil {
		return nil, err
	}
	whole, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	r := &Report{title: "Sweep " + filepath.Base(whole), by: by, trials: trials}
	for i, seeds := range group(trials, func(o sweep.Outcome) string { return o.Setting.String() }) {
		r.Rows = append(r.Rows, newRow(i+1, seeds))
	}
	if len(by) == 0 {
		compareWithFirst(r.Rows)
	} else if err := r.compareArms(); err != nil {
		return nil, err
	}
	return r, nil
}

func newRow(number int, trials []sweep.Outcome) *Row {
	row := &Row{Setting: trials[0].Setting, number: number, Trials: trials}
	var scores, validation []float64
	for _, result := range results(trials) {
		row.measure = measureOf(result)
		scores = append(scores, row.measure.score(result))
		if figure, ok := row.measure.validation(result); ok {
			validation = append(validation, figure)
		}
	}
	if scores != nil {
		row.Figure = row.measure.part + "_" + row.measure.name
	}
	row.Score, row.Validation = summarise(scores), summarise(validation)
	return row
}

func results(trials []sweep.Outcome) (finished []*experiment.Result) {
	for _, trial := range trials {
		if trial.Result != nil {
			finished = append(finished, trial.Result)
		}
	}
	return finished
}

// measure is the one figure by which a model is judged, and the rows that it is judged on. Lower is better.
type measure struct{ part, name string }

const (
	reconstruction = "reconstruction_error"
	surprise       = "negative_log_likelihood"
)

func measureOf(result *experiment.Result) measure {
	for _, name := range []string{"error", "rmse"} {
		if _, ok := result.Figures[result.Part+"_"+name]; ok {
			return measure{result.Part, name}
		}
	}
	_, lifted := result.History["backprop"] // which leaves the stack, and so its likelihood, as it was
	if _, ok := result.Figures["log_likelihood"]; ok && !lifted {
		return measure{result.Part, surprise}
	}
	return measure{result.Part, reconstruction}
}

func (m measure) score(result *experiment.Result) float64 {
	switch m.name {
	case reconstruction:
		return result.Figures[reconstruction]
	case surprise:
		return -result.Figures["log_likelihood"]
	}
	return result.Figures[m.part+"_"+m.name]
}

func (m measure) validation(result *experiment.Result) (figure float64, ok bool) {
	if m.name == surprise {
		figure, ok = result.Figures["validation_log_likelihood"]
		return -figure, ok
	}
	figure, ok = result.Figures["validation_"+m.name]
	return figure, ok
}

// keys returns those of the grid.
func (r *Report) keys() (keys []string) {
	for _, choice := range r.Rows[0].Setting {
		keys = append(keys, choice.Key)
	}
	return keys
}

// finished returns the rows that have a result.
func finished(rows []*Row) []*Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row *Row) bool { return row.Score.Count == 0 })
}

// byValidation ranks fewer finished seeds lower, since a mean of survivors flatters a setting that diverges.
func byValidation(a, b *Row) int {
	return cmp.Or(cmp.Compare(b.Validation.Count, a.Validation.Count), cmp.Compare(a.Validation.Mean, b.Validation.Mean))
}

// group gathers the items that have the same key, in order of appearance.
func group[T any](items []T, keyOf func(T) string) (groups [][]T) {
	places := map[string]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, ok := places[key]; !ok {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], item)
	}
	return groups
}
