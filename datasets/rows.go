package datasets

import (
	"fmt"
	"slices"
)

// Rows is a matrix that is read one row at a time. Implement it to train on data of your own,
// such as a memory-mapped file.
type Rows interface {
	// Len is the number of rows.
	Len() int
	// Width is the number of values in a row.
	Width() int
	// Read fills dst, which has Width values, with one row. Several goroutines may call it at once.
	Read(dst []float32, row int)
}

// Matrix is Rows held in memory, one row after another.
type Matrix struct {
	Values  []float32
	Columns int
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, columns int) Matrix {
	return Matrix{Values: make([]float32, rows*columns), Columns: columns}
}

// Len is the number of rows.
func (m Matrix) Len() int { return len(m.Values) / max(m.Columns, 1) }

// Width is the number of columns.
func (m Matrix) Width() int { return m.Columns }

// Row returns one row, without copying it.
func (m Matrix) Row(row int) []float32 { return m.Values[row*m.Columns:][:m.Columns] }

// Read copies one row into dst.
func (m Matrix) Read(dst []float32, row int) { copy(dst, m.Row(row)) }

// String describes the matrix by its size.
func (m Matrix) String() string { return fmt.Sprintf("%d × %d matrix", m.Len(), m.Width()) }

// Collect copies rows into a new matrix.
func Collect(rows Rows) Matrix {
	m := NewMatrix(rows.Len(), rows.Width())
	for row := range m.Len() {
		rows.Read(m.Row(row), row)
	}
	return m
}

// Means returns the mean of each column, or zeros if there are no rows.
func Means(rows Rows) []float32 {
	sums := make([]float64, rows.Width())
	eachRow(rows, func(values []float32) {
		for column, v := range values {
			sums[column] += float64(v)
		}
	})
	means := make([]float32, len(sums))
	for column, sum := range sums {
		means[column] = float32(sum / float64(max(rows.Len(), 1)))
	}
	return means
}

// eachRow visits the rows in order, reusing one buffer.
func eachRow(rows Rows, visit func(values []float32)) {
	values := make([]float32, rows.Width())
	for row := range rows.Len() {
		rows.Read(values, row)
		visit(values)
	}
}

// Fixed reports whether a row is sure to read the same each time, which only this package's rows are.
// Rows of your own may vary, as under random augmentation, so training never keeps what it made of them.
func Fixed(rows Rows) bool {
	switch rows := rows.(type) {
	case *Set:
		return rows != nil && Fixed(rows.Rows)
	case subset:
		return Fixed(rows.Rows)
	case thresholded:
		return Fixed(rows.Rows)
	case Matrix, pixels, encodedRows, sparseRows:
		return true
	}
	return false
}

// Threshold returns a view in which values above 0.5 are 1 and the others 0. NaN stays NaN.
func Threshold(rows Rows) Rows { return thresholded{rows} }

type thresholded struct{ Rows }

func (t thresholded) Read(dst []float32, row int) {
	t.Rows.Read(dst, row)
	for i, v := range dst[:t.Width()] {
		dst[i] = threshold(v)
	}
}

func threshold(v float32) float32 {
	switch {
	case v > 0.5:
		return 1
	case v <= 0.5:
		return 0
	}
	return v
}

// subset is a view of chosen rows.
type subset struct {
	Rows
	rows []int
}

func (s subset) Len() int { return len(s.rows) }

func (s subset) Read(dst []float32, row int) { s.Rows.Read(dst, s.rows[row]) }

// newSubset keeps views flat, so that reading costs the same after any number of splits.
func newSubset(of Rows, rows []int) subset {
	if view, ok := of.(subset); ok {
		return subset{view.Rows, pick(view.rows, rows)}
	}
	return subset{of, slices.Clone(rows)}
}

// pick returns the values at the given places.
func pick[T any](values []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}
