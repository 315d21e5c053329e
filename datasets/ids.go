package datasets

import (
	"regexp"
	"slices"

	"github.com/dbn/dbn/datasets/internal/grid"
)

var (
	// idName marks an ID even where values repeat. idHint does so only if they all differ.
	idName = regexp.MustCompile(`^(?i:id|idx|index|uuid|key|no\.?|nr\.?|#|row|rownames?|row[ _.]?(id|num|number)|unnamed: \d+|id[ _].*|.*[ _.-]id)$|[a-z](Id|ID)$`)
	idHint = regexp.MustCompile(`(?i:(^|[ _.-])(id[ _.-].*|(no|nr|num|number|code|key|ref|idx)\.?)|#)$|[a-z](No|Nr|Num|Number|Code|Key)$|` +
		`^(?i:(sample|patient|subject|participant|customer|client|user|member|student|employee|account|order|invoice|record|case|item|serial|obs)(id|no)?)$`)
)

// isNumericID recognises whole numbers that are named like an ID, or that count the rows.
func (f *fitter) isNumericID(column int) bool {
	c := f.grid.Columns[column]
	if f.holdsWholeNumbers(column) && idName.MatchString(c.Name) {
		return f.distinctNumbers(column) > 2 // two values are a flag
	}
	isIndex := column == 0 && c.Untitled // as pandas writes it
	return f.allDiffer(column) && (isIndex || idHint.MatchString(c.Name) || f.countsRows(column))
}

// countsRows takes whole numbers that all differ. If they span no more than the file's rows, those
// held out included, they are a counter, in whatever order.
func (f *fitter) countsRows(column int) bool {
	const earliestTimestamp = 1e9 // readings taken each second also count up by one
	p := f.profile[column]
	onlyInput := f.grid.Body.Width() <= len(f.labels)+1
	return p.most-p.least < float64(f.grid.Len()) && p.least < earliestTimestamp && !onlyInput
}

// allDiffer reports whether a column holds whole numbers, and none repeats in a sample that is
// large enough to tell.
func (f *fitter) allDiffer(column int) bool {
	const fewest = 10
	p := f.profile[column]
	if !f.holdsWholeNumbers(column) || p.numbers < fewest || p.most-p.least+1 < float64(p.numbers) {
		return false
	}
	sample := f.sample(column)
	return len(slices.Compact(sample)) == len(sample)
}

// holdsWholeNumbers is false for dates, pixels and sparse features, which are never IDs or codes.
func (f *fitter) holdsWholeNumbers(column int) bool {
	_, sparse := f.grid.Body.(grid.Sparse)
	return !sparse && f.grid.Image == nil && !f.grid.Columns[column].Times && !f.profile[column].fractions
}

// notePossibleIDs names the columns that are kept, though only a user can tell them from an ID.
func (f *fitter) notePossibleIDs() {
	var names []string
	for column, c := range f.schema.Columns {
		if c.Role == RoleNumber && !slices.Contains(f.used, column) && f.allDiffer(column) {
			names = append(names, c.Name)
		}
	}
	if len(names) > 0 {
		f.note("these columns are learned from, though their whole numbers all differ, as in an ID: %s (--ignore leaves a column out)", list(names))
	}
}
