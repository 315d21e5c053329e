package datasets

import (
	"errors"
	"math"
	"slices"

	"github.com/dbn/dbn/datasets/internal/grid"
)

var nan = float32(math.NaN())

// Encode returns a table as a net sees it. The set is a view that encodes each row as it is read.
//
// Columns match by name in any order, or by position if there are no names. If the labels are
// absent, the set has none. The notes tell a user of filled cells, and of categories and classes
// that the training rows did not have; a row of such a class is Unlabelled.
func (s *Schema) Encode(t *Table) (set *Set, notes []string, err error) {
	return s.encodeTable(t, false)
}

// EncodeIncomplete is Encode with NaN for the features of a missing cell or an unseen category.
func (s *Schema) EncodeIncomplete(t *Table) (set *Set, notes []string, err error) {
	return s.encodeTable(t, true)
}

func (s *Schema) encodeTable(t *Table, incomplete bool) (*Set, []string, error) {
	if err := s.Validate(); err != nil {
		return nil, nil, err
	}
	if t == nil {
		return nil, nil, errors.New("there is no table to encode")
	}
	b, err := bind(s, t)
	if err != nil {
		return nil, nil, inSource(t.source, err)
	}
	var found findings
	set, err := b.encode(incomplete, &found)
	if err != nil {
		return nil, nil, inSource(t.source, err)
	}
	return set, slices.Concat(t.notes, found.notes(s, incomplete)), nil
}

func (b *binding) encode(incomplete bool, found *findings) (set *Set, err error) {
	set = &Set{Schema: b.schema}
	found.namesUnused = b.byPosition && b.grid.Named != b.schema.Named
	if set.Rows, err = b.encodeFeatures(incomplete, found); err != nil {
		return nil, err
	}
	if b.rows != nil {
		set.Rows = subset{set.Rows, b.rows}
	}
	switch b.task {
	case Classify:
		set.Classes = b.schema.Classes
		set.Labels = b.classIndexes(b.labels[0], set.Classes, func(label string) { found.classes.add(label, 1) })
	case Regress:
		if set.Targets, err = b.encodeTargets(); err != nil {
			return nil, err
		}
	}
	return set, nil
}

// encodeFeatures returns a view of the whole grid, the fastest that gives the right values.
func (b *binding) encodeFeatures(incomplete bool, found *findings) (Rows, error) {
	switch body := b.grid.Body.(type) {
	case grid.Bytes:
		if b.takesBodyWhole(func(c *Column) bool { return c.Offset == 0 && c.Scale == 255 }) && b.schema.Limit == 0 {
			if b.schema.Threshold {
				return Threshold(pixels{body}), nil
			}
			return pixels{body}, nil
		}
	case grid.Sparse:
		for row := range b.Len() {
			found.outside += body.Each(b.gridRow(row), func(int, float32) {})
		}
		if b.takesBodyWhole(func(c *Column) bool { return c.Offset == 0 }) {
			return sparseRows{body, b}, nil
		}
	}
	return encodedRows{b, b.schema.Width(), incomplete}, b.inspect(found)
}

// takesBodyWhole reports whether the features are just the body's columns, and all pass a test.
func (b *binding) takesBodyWhole(test func(*Column) bool) bool {
	for i, column := range b.numbers {
		if column.at != i || !test(column.Column) {
			return false
		}
	}
	return len(b.categories) == 0 && len(b.numbers) == b.grid.Body.Width()
}

func (b *binding) encodeTargets() (Matrix, error) {
	columns := b.schema.labels()
	targets := NewMatrix(b.Len(), len(columns))
	for r := range b.Len() {
		row := b.row(r)
		for i, column := range columns {
			v := row.Number(b.labels[i])
			if word := row.Word(b.labels[i]); word != nil && math.IsNaN(v) {
				return Matrix{}, notANumber(column.Name, word)
			}
			targets.Row(r)[i] = float32(column.scale(v))
		}
	}
	return targets, nil
}

// encodedRows encodes any grid.
type encodedRows struct {
	*binding
	width      int
	incomplete bool
}

func (e encodedRows) Len() int   { return e.grid.Len() }
func (e encodedRows) Width() int { return e.width }

func (e encodedRows) Read(dst []float32, r int) {
	row := e.grid.Row(r)
	for i, column := range e.numbers {
		v := row.Number(column.at)
		if math.IsNaN(v) && !e.incomplete {
			v = column.Fill
		}
		dst[i] = e.schema.encodeNumber(column.Column, v)
	}
	dst = dst[len(e.numbers):]
	for _, column := range e.categories {
		column.encodeCategory(dst[:column.width()], column.category(&row), e.incomplete)
		dst = dst[column.width():]
	}
}

// sparseRows encodes only the stored cells, since zeros stay zero.
type sparseRows struct {
	grid.Sparse
	binding *binding
}

func (s sparseRows) Read(dst []float32, row int) {
	clear(dst[:s.Width()])
	s.Each(row, func(column int, v float32) {
		dst[column] = s.binding.schema.encodeNumber(s.binding.numbers[column].Column, float64(v))
	})
}

// encodeNumber leaves NaN as it is.
func (s *Schema) encodeNumber(c *Column, v float64) float32 {
	limit := s.Limit
	if limit == 0 {
		limit = math.MaxFloat32
	}
	if v = c.scale(v); math.Abs(v) > limit {
		v = math.Copysign(limit, v)
	}
	if s.Threshold {
		return threshold(float32(v))
	}
	return float32(v)
}

// encodeCategory fills a one-hot group. text is "" for a missing cell.
func (c *Column) encodeCategory(group []float32, text string, incomplete bool) {
	clear(group)
	switch index, known := slices.BinarySearch(c.Categories, text); {
	case known:
		group[index] = 1
	case text != "" && c.Pooled:
		group[len(c.Categories)] = 1
	case incomplete:
		for i := range group {
			group[i] = nan
		}
	default:
		group[c.Commonest] = 1
	}
}
