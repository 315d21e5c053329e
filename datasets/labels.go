package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/dbn/dbn/datasets/internal/cell"
	"github.com/dbn/dbn/datasets/internal/grid"
)

// Task is what labels are for. In settings, "" and "auto" mean to judge by the data.
type Task string

// The tasks.
const (
	Classify Task = "classify"
	Regress  Task = "regress"
)

const (
	maxClasses = 30_000
	fewClasses = 20 // up to so many whole numbers are taken for classes
)

// chooseTask settles what the table's labels are for.
func (t *Table) chooseTask(asked Task) error {
	switch {
	case len(t.labels) == 0 && asked != "":
		return fmt.Errorf("task is %s, which needs labels: name their column with --label", asked)
	case len(t.labels) == 0:
		return nil
	case len(t.labels) > 1 && asked == Classify:
		return errors.New("task is classify, which takes one label column, not several")
	case len(t.labels) > 1:
		t.task = Regress
		return nil
	case asked != "" || t.grid.Classes && slices.Equal(t.labels, t.grid.Labels):
		t.task = cmp.Or(asked, Classify)
		return nil
	}

	classes, sizes := t.classes()
	name := t.grid.Columns[t.labels[0]].Name
	if looksLikeClasses(classes, sizes) {
		t.task = Classify
		t.taskNote = fmt.Sprintf("%q is taken for %s: %s (--set task=regress)", name, count(len(classes), "class"), list(classes))
	} else {
		t.task = Regress
		t.taskNote = fmt.Sprintf("%q is taken for a number to predict (--set task=classify)", name)
	}
	return nil
}

// looksLikeClasses tells names and codes from measurements.
func looksLikeClasses(values []string, sizes []int) bool {
	var numbers []float64
	rows, numberRows, whole := 0, 0, true
	for i, value := range values {
		rows += sizes[i]
		if v, ok := cell.AnyNumber([]byte(value)); ok {
			numbers, whole = append(numbers, v), whole && v == math.Trunc(v)
			numberRows += sizes[i]
		}
	}
	n := len(numbers)
	switch {
	case n < len(values): // unless the words are strays, which regression will point out
		strays := n >= 2 && rows >= 10 && rows-numberRows <= max(1, rows/200) || n > fewClasses && 2*n >= len(values)
		return !strays
	case n <= 2:
		return true
	case !whole:
		return false
	}
	consecutive := numbers[n-1]-numbers[0] == float64(n-1)
	if n <= fewClasses {
		return 2*n <= rows || consecutive && n < rows
	}
	smallest := slices.Min(sizes)
	return consecutive && math.Abs(numbers[0]) <= 1 && smallest >= 5 && 4*smallest >= slices.Max(sizes)
}

// classes returns the distinct labels as first typed, sorted, and the number of rows of each.
// It gives up one past maxClasses.
func (t *Table) classes() (classes []string, sizes []int) {
	first := map[string]string{} // by key
	spelled := map[string]string{}
	size := map[string]int{}
	for i := 0; i < t.Len() && len(size) <= maxClasses; i++ {
		row := t.row(i)
		text := row.Text(t.labels[0])
		if text == "" {
			continue
		}
		if spelled[text] == "" {
			key := classKey(text)
			first[key] = cmp.Or(first[key], text)
			spelled[text] = first[key]
		}
		size[spelled[text]]++
	}
	classes = slices.Sorted(maps.Keys(size))
	if numbers := classNumbers(classes); !slices.ContainsFunc(classes, func(class string) bool { return math.IsNaN(numbers[class]) }) {
		slices.SortStableFunc(classes, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) })
	}
	for _, class := range classes {
		sizes = append(sizes, size[class])
	}
	return classes, sizes
}

// classNumbers returns the number that each class spells, or NaN.
func classNumbers(classes []string) map[string]float64 {
	numbers := make(map[string]float64, len(classes))
	for _, class := range classes {
		numbers[class] = math.NaN()
		if v, ok := cell.AnyNumber([]byte(class)); ok {
			numbers[class] = grid.Round(v)
		}
	}
	return numbers
}

var wholeNumber = regexp.MustCompile(`^[-+]?(0|[1-9]\d*)(\.0+|,00?)?$`)

// classKey makes 1, +1 and 1.0 one class. Codes such as 01 and 1.10 stay apart from 1 and 1.1.
func classKey(text string) string {
	match := wholeNumber.FindStringSubmatch(text)
	switch {
	case match == nil:
		return norm.NFC.String(text)
	case strings.HasPrefix(text, "-") && match[1] != "0":
		return "-" + match[1]
	}
	return match[1]
}

// classIndexes returns the class of each row by its spelling, or else by its value. A label that
// is no class gives Unlabelled, and is passed to unseen unless that is nil.
func (t *Table) classIndexes(column int, classes []string, unseen func(label string)) []int {
	byKey, byNumber := map[string]int{"": Unlabelled}, map[float64]int{}
	numbers := classNumbers(classes)
	for index, class := range slices.Backward(classes) {
		byKey[classKey(class)], byKey[class], byNumber[numbers[class]] = index, index, index
	}
	indexes := make([]int, t.Len())
	for i := range indexes {
		row := t.row(i)
		text := row.Text(column)
		index, ok := byKey[text]
		if !ok {
			index, ok = byKey[classKey(text)]
		}
		if !ok {
			index, ok = byNumber[row.Number(column)]
		}
		if !ok {
			if index = Unlabelled; unseen != nil {
				unseen(text)
			}
		}
		indexes[i] = index
	}
	return indexes
}
