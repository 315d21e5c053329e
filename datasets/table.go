package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dbn/dbn/datasets/internal/grid"
)

// Table is data as it was read: numbers in their own units, words, and missing cells.
// It never changes, and several goroutines may use it at once.
type Table struct {
	source string
	grid   *grid.Grid
	rows   []int // of the grid; nil means all

	labels, ignored []int // columns
	task            Task
	notes           []string // about reading
	taskNote        string
}

// Len is the number of rows.
func (t *Table) Len() int {
	if t.rows == nil {
		return t.grid.Len()
	}
	return len(t.rows)
}

// String describes the table in one line.
func (t *Table) String() string {
	return fmt.Sprintf("%s: %s × %s", t.source, count(t.Len(), "row"), count(len(t.grid.Columns), "column"))
}

// Subset returns the given rows, in that order, as a view. Like a slice index, each must be less
// than Len.
func (t *Table) Subset(rows []int) *Table { return t.view(append([]int{}, rows...)) }

// Split holds out a share of the rows, by the rules of [Set.Split].
func (t *Table) Split(share float64, seed uint64) (rest, held *Table) {
	restRows, heldRows := split(t.strata(), share, seed)
	return t.view(restRows), t.view(heldRows)
}

// view takes over rows, which must not be nil.
func (t *Table) view(rows []int) *Table {
	part := *t
	part.rows = rows
	for i, row := range rows {
		rows[i] = t.gridRow(row)
	}
	return &part
}

func (t *Table) gridRow(row int) int {
	if t.rows == nil {
		return row
	}
	return t.rows[row]
}

func (t *Table) row(row int) grid.Row { return t.grid.Row(t.gridRow(row)) }

// strata returns each row's class, 0 for a row with targets, or Unlabelled.
func (t *Table) strata() []int {
	if t.task == Classify {
		classes, _ := t.classes()
		return t.classIndexes(t.labels[0], classes, nil)
	}
	strata := make([]int, t.Len())
	for i := range strata {
		row := t.row(i)
		if t.task == "" || slices.ContainsFunc(t.labels, func(column int) bool { return math.IsNaN(row.Number(column)) }) {
			strata[i] = Unlabelled
		}
	}
	return strata
}

// assignColumns finds the labels and the ignored columns.
func (t *Table) assignColumns(settings OpenSettings) (err error) {
	index := indexColumns(t.grid.Columns)
	if t.labels, err = index.findAll("--label", settings.Labels); err != nil {
		return err
	}
	if t.ignored, err = index.findAll("--ignore", settings.Ignore); err != nil {
		return err
	}
	_, sparse := t.grid.Body.(grid.Sparse)
	for _, label := range t.labels {
		if slices.Contains(t.ignored, label) {
			return fmt.Errorf("column %q is both a label and ignored", t.grid.Columns[label].Name)
		}
		if sparse && label < t.grid.Body.Width() {
			return errors.New("the label of a LIBSVM file is its first field: leave out --label")
		}
	}
	declared := len(t.labels) > 0
	for _, own := range t.grid.Labels {
		if !declared && !slices.Contains(t.ignored, own) {
			t.labels = append(t.labels, own)
		}
	}
	return nil
}

// columnIndex finds columns by name.
type columnIndex struct {
	columns []grid.Column
	exact   map[string]int
	loose   map[string]int // -1 where two names look alike
}

func indexColumns(columns []grid.Column) columnIndex {
	index := columnIndex{columns, make(map[string]int, len(columns)), make(map[string]int, len(columns))}
	for place, column := range columns {
		index.exact[column.Name] = place
		key := looseName(column.Name)
		if _, taken := index.loose[key]; taken {
			index.loose[key] = -1
		} else {
			index.loose[key] = place
		}
	}
	return index
}

// looseName disregards case and the way that words are joined.
func looseName(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), " ", "_")
}

func (x columnIndex) byName(name string) (int, bool) {
	if place, ok := x.exact[name]; ok {
		return place, true
	}
	place, ok := x.loose[looseName(name)]
	return place, ok && place >= 0
}

// lookUp also takes a column's number from 1, "first" and "last".
func (x columnIndex) lookUp(name string) (int, bool) {
	if place, ok := x.byName(name); ok {
		return place, true
	}
	switch name {
	case "first":
		return 0, true
	case "last":
		return len(x.columns) - 1, true
	}
	number, err := strconv.Atoi(name)
	return number - 1, err == nil && 1 <= number && number <= len(x.columns)
}

// findAll returns the places of the columns that a setting names, each once.
func (x columnIndex) findAll(setting string, names []string) (places []int, err error) {
	for _, name := range names {
		place, ok := x.lookUp(name)
		if !ok {
			return nil, fmt.Errorf("%s: there is no column %q; the columns are %s", setting, name, x)
		}
		if !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places, nil
}

func (x columnIndex) String() string {
	names := make([]string, len(x.columns))
	for i, column := range x.columns {
		names[i] = column.Name
	}
	return list(names)
}
