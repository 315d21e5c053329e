package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/dbn/dbn/datasets/internal/grid"
)

const (
	maxCategories = 100 // in one column; the rarer ones are pooled
	fewCodes      = 10  // up to so many different numbers among words are taken for categories
)

var (
	labelName = regexp.MustCompile(`^(?i:y|labels?|class|target|outcome|response|(class|target)[ _]?(label|name|id)|.*[ _](label|target))$`)
	localDate = regexp.MustCompile(`^(\d{1,2}[./-]\d{1,2}[./-]\d{2,4}|\d{1,2}[ -]\pL{3,9}[ -]\d{2,4}|\pL{3,9} \d{1,2}, \d{4})\b`)
)

// fitRoles decides which columns are numbers, which are categories, and which are left out.
func (f *fitter) fitRoles() error {
	var categories, leftOut []string
	for column := range f.grid.Body.Width() {
		if slices.Contains(f.labels, column) || slices.Contains(f.ignored, column) {
			continue
		}
		why, err := f.fitRole(column)
		if err != nil {
			return err
		}
		switch c := &f.schema.Columns[column]; {
		case why != "":
			leftOut = append(leftOut, fmt.Sprintf("column %q is left out: %s", c.Name, why))
		case c.Role == RoleCategory && c.Pooled:
			categories = append(categories, fmt.Sprintf("%q (%d, and one for the rare ones)", c.Name, len(c.Categories)))
		case c.Role == RoleCategory:
			categories = append(categories, fmt.Sprintf("%q (%d)", c.Name, len(c.Categories)))
		}
	}
	if f.schema.Width() == 0 {
		return errors.New(strings.Join(append([]string{"no column is left to learn from"}, leftOut...), "; "))
	}
	f.said = append(f.said, leftOut...)
	f.notePossibleIDs()
	if len(categories) > 0 {
		f.note("taken as categories: %s (--ignore leaves a column out)", strings.Join(categories, ", "))
	}
	return nil
}

// fitRole gives a column its role, or says why it has none.
func (f *fitter) fitRole(column int) (whyLeftOut string, err error) {
	c, p := &f.schema.Columns[column], f.profile[column]
	categorical := slices.Contains(f.categorical, column)
	wanted := categorical || slices.Contains(f.used, column)
	override := fmt.Sprintf("--set 'use=[%q]'", c.Name)
	switch {
	case p.numbers+p.words == 0:
		return "it is empty", nil
	case !wanted && f.isForgottenLabel(column):
		return fmt.Sprintf("it is named like a label (--label %q predicts it, %s learns from it)", c.Name, override), nil
	case !categorical && p.words > 0 && f.wordsAreStrays(column):
		return "", fmt.Errorf("%w: correct it, leave the column out with --ignore, or --set 'categorical=[%q]'", notANumber(c.Name, p.firstWord), c.Name)
	case !wanted && p.words == 0 && f.isNumericID(column):
		return fmt.Sprintf("it looks like an ID (%s)", override), nil
	case !categorical && p.words == 0 && (wanted || !f.holdsCodes(column)):
		c.Role, c.Time = RoleNumber, f.grid.Columns[column].Times
		return "", nil
	}

	sizes := f.categorySizes(column, categorical)
	switch filled := p.numbers + p.words; {
	case wanted:
	case p.words > 0 && localDate.MatchString(p.firstWord.Text):
		return fmt.Sprintf("dates such as %q are read only if written year first, as 2024-01-31 (%s takes them as categories)", p.firstWord.Text, override), nil
	case filled >= 5 && len(sizes) == filled, filled >= 20 && 2*len(sizes) > filled, 2*sizes[grid.Overflow] > filled:
		return fmt.Sprintf("most of its values differ, as in an ID or free text (%s)", override), nil
	}
	if !categorical && p.words == 0 {
		f.note("column %q has leading zeros, so it is taken for codes (%s takes it for numbers)", c.Name, override)
	}
	c.setCategories(sizes, f.Len())
	f.noteLookAlikes(c.Name, slices.Sorted(maps.Keys(sizes)))
	return "", nil
}

func (f *fitter) isForgottenLabel(column int) bool {
	name := f.grid.Columns[column].Name
	if len(f.labels) > 0 || !labelName.MatchString(name) {
		return false
	}
	// Beside an x, a y is a coordinate.
	return !strings.EqualFold(name, "y") || !slices.ContainsFunc(f.grid.Columns, func(c grid.Column) bool { return strings.EqualFold(c.Name, "x") })
}

// wordsAreStrays tells numbers with mistakes among them from categories such as 2, 3, 4 and "more".
func (f *fitter) wordsAreStrays(column int) bool {
	p, distinct := f.profile[column], f.distinctNumbers(column)
	if p.numbers <= p.words { // such as prices that are mostly "unknown"
		return distinct > max(fewCodes, len(f.grid.Columns[column].Words))
	}
	return p.words == 1 || p.numbers >= 19*p.words || distinct > fewCodes
}

// holdsCodes recognises whole numbers with leading zeros, such as postal codes.
func (f *fitter) holdsCodes(column int) bool {
	return f.grid.Columns[column].ZeroPadded && f.holdsWholeNumbers(column)
}

// categorySizes counts the rows of each category. With marks, a word such as NA is one.
func (f *fitter) categorySizes(column int, marks bool) map[string]int {
	sizes := map[string]int{}
	for i := range f.Len() {
		row := f.row(i)
		if text := row.Text(column); text != "" {
			sizes[text]++
		} else if mark := row.Mark(column); marks && mark != "" {
			sizes[mark]++
		}
	}
	return sizes
}

// setCategories keeps the common categories, and pools those with one row or under one in a thousand.
func (c *Column) setCategories(sizes map[string]int, rows int) {
	names := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b))
	})
	common := 1
	for common < min(len(names), maxCategories) && (rows < 20 || sizes[names[common]] >= max(2, rows/1000)) {
		common++
	}
	if c.Pooled = common < len(names)-1; c.Pooled { // a pool of one would only lose its name
		names = names[:common]
	}
	c.Role, c.Categories = RoleCategory, slices.Sorted(slices.Values(names))
	c.Commonest = slices.Index(c.Categories, names[0])
}

// noteLookAlikes points out a likely slip, such as "Male" beside "male". They are not merged,
// since case can tell codes apart.
func (f *fitter) noteLookAlikes(column string, names []string) {
	seen := map[string]string{}
	for _, name := range names {
		key := strings.TrimSuffix(looseName(norm.NFKC.String(name)), ".")
		if other, ok := seen[key]; ok {
			f.note("column %q has both %.60q and %.60q, which are kept apart: spell them alike if they mean the same", column, other, name)
			return
		}
		seen[key] = name
	}
}

func notANumber(column string, word *grid.Word) error {
	return fmt.Errorf("line %d: column %q holds numbers, but %.60q is not one", word.Line, column, word.Text)
}
