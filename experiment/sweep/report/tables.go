package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dbn/dbn/experiment"
	"github.com/dbn/dbn/experiment/sweep"
)

// This file decides what a reader sees. Text, Markdown and HTML all show these tables.

type table struct {
	Heading string
	Header  []string
	Cells   [][]string
	Notes   []string
}

const (
	noValue         = "–"
	spreadNote      = "Figures are the mean ± the standard deviation over the seeds that finished."
	differenceNote  = "A difference is paired by seed, and below 0 is better. Its 95% interval is by Student's t, and covers the choice of seeds, not of test rows."
	choiceOfArmNote = "Each arm shows its setting with the lowest mean validation error, among those with the most finished seeds."
)

func (r *Report) tables() []table {
	settings := r.summary("Settings", r.Rows, len(r.by) == 0)
	settings.Notes = append(settings.Notes, r.settingWarnings()...)
	tables := []table{settings}
	if winners := r.winners(); len(winners) > 0 {
		arms := r.summary("Best setting by "+strings.Join(r.by, ", "), winners, true)
		arms.Notes = slices.Concat([]string{choiceOfArmNote}, arms.Notes[1:], r.armWarnings())
		tables = append(tables, arms)
	}
	tables = append(tables, r.unfinished(), r.warnings(), r.origins())
	return slices.DeleteFunc(tables, func(t table) bool { return len(t.Cells) == 0 })
}

func (r *Report) summary(heading string, rows []*Row, compare bool) table {
	t := table{Heading: heading, Header: append([]string{"#"}, r.keys()...), Notes: []string{spreadNote}}
	for _, row := range rows {
		t.Cells = append(t.Cells, append([]string{strconv.Itoa(row.number)}, values(row.Setting)...))
	}
	addColumn := func(name string, cell func(*Row) string) {
		if slices.ContainsFunc(rows, func(row *Row) bool { return cell(row) != noValue }) {
			t.Header = append(t.Header, strings.ReplaceAll(name, "_", " "))
			for i, row := range rows {
				t.Cells[i] = append(t.Cells[i], cell(row))
			}
		}
	}

	addColumn("seeds", func(row *Row) string { return fmt.Sprintf("%d of %d", row.Score.Count, len(row.Trials)) })
	for _, alike := range group(finished(rows), func(row *Row) string { return row.Figure }) {
		m := alike[0].measure
		addColumn("validation_"+m.name, func(row *Row) string { return m.showFor(row, row.Validation) })
		addColumn(alike[0].Figure, func(row *Row) string { return m.showFor(row, row.Score) })
	}
	if compare && slices.ContainsFunc(rows, func(row *Row) bool { return row.Difference != nil }) {
		addColumn("difference", showDifference)
		addColumn("95% interval", showInterval)
		t.Notes = append(t.Notes, differenceNote)
	}
	return t
}

func values(setting sweep.Setting) (texts []string) {
	for _, choice := range setting {
		texts = append(texts, choice.Value)
	}
	return texts
}

// show gives an error as a percentage. sign is "+" or "".
func (m measure) show(sign string, value float64) string {
	if m.name == "error" {
		return fmt.Sprintf("%"+sign+".2f%%", 100*value)
	}
	return fmt.Sprintf("%"+sign+".4g", value)
}

func (m measure) showFor(row *Row, s Summary) string {
	switch {
	case row.measure != m || s.Count == 0:
		return noValue
	case s.Count == 1:
		return m.show("", s.Mean)
	}
	return m.show("", s.Mean) + " ± " + m.show("", s.SD)
}

func showDifference(row *Row) string {
	d := row.Difference
	if d == nil {
		return noValue
	}
	return fmt.Sprintf("%s from #%d (n=%d)", row.measure.show("+", d.Mean), d.From.number, d.Count)
}

func showInterval(row *Row) string {
	d := row.Difference
	if d == nil || math.IsNaN(d.Low) {
		return noValue
	}
	return row.measure.show("+", d.Low) + " to " + row.measure.show("+", d.High)
}

func status(trial sweep.Outcome) string {
	switch {
	case trial.Result != nil:
		return "finished"
	case trial.Failure != "":
		return "failed"
	}
	return "missing"
}

func (r *Report) unfinished() table {
	t := table{Heading: "Failed and missing trials", Header: []string{"trial", "status", "folder", "reason"}}
	for _, trial := range r.trials {
		if trial.Result == nil {
			t.Cells = append(t.Cells, []string{trial.String(), status(trial), trial.Folder, trial.Failure})
		}
		if status(trial) == "missing" {
			t.Notes = []string{"Running the sweep again trains the missing trials."}
		}
	}
	return t
}

func (r *Report) warnings() table {
	t := table{Heading: "Warnings", Header: []string{"#", "seeds", "the first warning"}}
	for _, row := range r.Rows {
		warned := slices.DeleteFunc(results(row.Trials), func(result *experiment.Result) bool { return len(result.Warnings) == 0 })
		if len(warned) > 0 {
			t.Cells = append(t.Cells, []string{strconv.Itoa(row.number), fmt.Sprintf("%d of %d", len(warned), row.Score.Count), warned[0].Warnings[0]})
		}
	}
	return t
}

func (r *Report) origins() table {
	t := table{Heading: "Origin of the results", Header: append([]string{"trials"}, originHeader...)}
	for _, alike := range group(results(r.trials), func(result *experiment.Result) string { return fmt.Sprint(origin(result)) }) {
		t.Cells = append(t.Cells, append([]string{strconv.Itoa(len(alike))}, origin(alike[0])...))
	}
	return t
}

var originHeader = []string{"data_hash", "version", "processor"}

func origin(result *experiment.Result) []string {
	return []string{result.DataHash, result.Version, result.Processor}
}
