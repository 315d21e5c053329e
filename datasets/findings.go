package datasets

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// findings is what a user should hear about the data that was encoded.
type findings struct {
	missing     tally   // cells, by column
	categories  tally   // unseen ones, by column
	classes     tally   // unseen ones, by name
	far         tally   // numbers far outside the training range, by column
	outside     int     // sparse values in columns that the schema lacks
	largest     float64 // of the numbers
	namesUnused bool    // only one side has names, so columns match by position
}

// inspect reads every cell once, so that reading a row later cannot fail.
func (b *binding) inspect(found *findings) error {
	low, high := math.Inf(-1), math.Inf(1)
	if b.schema.Limit > 0 {
		low, high = -b.schema.Limit, b.schema.Limit
	} else if b.schema.Kind == KindUnit && !b.schema.Threshold {
		low, high = -1, 2
	}
	for r := range b.Len() {
		row := b.row(r)
		for _, column := range b.numbers {
			v := row.Number(column.at)
			if v > found.largest {
				found.largest = v
			}
			switch scaled := column.scale(v); {
			case low <= scaled && scaled <= high:
			case !math.IsNaN(v):
				found.far.add(column.Name, 1)
			case row.Word(column.at) != nil:
				return fmt.Errorf("%w: correct it, or leave the cell empty", notANumber(column.Name, row.Word(column.at)))
			default:
				found.missing.add(column.Name, 1)
			}
		}
		for _, column := range b.categories {
			if text := column.category(&row); text == "" {
				found.missing.add(column.Name, 1)
			} else if !column.hasCategory(text) {
				found.categories.add(column.Name, 1)
			}
		}
	}
	return nil
}

func (f *findings) notes(s *Schema, incomplete bool) (notes []string) {
	note := func(happened bool, format string, args ...any) {
		if happened {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	note(f.namesUnused && s.Named, "the data has no column names, so its columns are taken in the model's order: %s", list(s.Names(RoleNumber, RoleCategory)))
	note(f.namesUnused && !s.Named, "the model has no column names, so the header is passed over and columns match by position")
	note(f.missing.total > 0 && !incomplete, "missing cells are filled from the training rows: %s", f.missing)
	note(f.categories.total > 0, "categories that were rare or unseen in training are pooled, or taken as missing: %s", f.categories)
	note(f.classes.total > 0, "rows of classes that the model does not have count as unlabelled: %s", f.classes)
	note(f.far.total > 0, "values lie far outside the usual range of the training rows: %s", f.far)
	note(f.outside > 0, "values at indexes that the training rows did not have are left out: %d", f.outside)
	note(s.Scaling == ScalePixels && 0 < f.largest && f.largest <= 1, "the model takes pixels from 0 to 255, but none here is above 1: multiply them by 255")
	return notes
}

// tally counts cases in all, and for the first few names, so that its size is bounded.
type tally struct {
	total  int
	names  []string
	counts []int
}

func (t *tally) add(name string, n int) {
	const most = 8
	t.total += n
	if i := slices.Index(t.names, name); i >= 0 {
		t.counts[i] += n
	} else if n > 0 && len(t.names) < most {
		t.names, t.counts = append(t.names, name), append(t.counts, n)
	}
}

func (t tally) String() string {
	var parts []string
	others := t.total
	for i, name := range t.names {
		parts = append(parts, fmt.Sprintf("%.60q %d", name, t.counts[i]))
		others -= t.counts[i]
	}
	if others > 0 {
		parts = append(parts, fmt.Sprintf("others %d", others))
	}
	return fmt.Sprintf("%d (%s)", t.total, strings.Join(parts, ", "))
}
