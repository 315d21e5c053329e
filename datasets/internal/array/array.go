// Package array reads binary arrays (IDX, .npy and .npz) a few rows at a time.
package array

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/dbn/dbn/datasets/internal/grid"
	"github.com/dbn/dbn/datasets/internal/input"
)

// Array is an array whose header has been read, and whose rows are still to come.
type Array struct {
	name    string // within a folder or an archive
	shape   []int
	element element
	fortran bool
	data    io.Reader

	rows, width int
	done        int // rows read so far
}

// newArray checks a header against the limits, and against the bytes that follow it unless
// their number is negative, for unknown.
func newArray(data io.Reader, shape []int, e element, held int64) (*Array, error) {
	rows, width, err := input.CheckShape(shape)
	if err != nil {
		return nil, err
	}
	if e.text != nil && width > 1 {
		return nil, fmt.Errorf("the array holds text in shape %v: save it as numbers, or as CSV", shape)
	}
	a := &Array{shape: shape, element: e, data: data, rows: rows, width: width}
	if held >= 0 && held < a.offset(rows) {
		return nil, fmt.Errorf("the file is cut short: its header promises %d bytes of data and it holds %d; copy or save it again", a.offset(rows), held)
	}
	return a, nil
}

// offset is the number of bytes in some rows.
func (a *Array) offset(rows int) int64 { return int64(rows) * int64(a.width) * int64(a.element.size) }

// next reads at most the given number of rows, and checks after the last that the data ends.
func (a *Array) next(columns []grid.Column, rows int, typed bool) (g *grid.Grid, err error) {
	rows = min(rows, a.rows-a.done)
	if a.fortran {
		err = a.reorder()
	}
	switch {
	case err != nil:
	case a.element.isByte:
		g, err = a.nextBytes(columns, rows)
	default:
		g, err = a.nextCells(columns, rows, typed)
	}
	if err == nil && a.done == a.rows {
		err = a.checkEnd()
	}
	return g, inFile(a.name, err)
}

func (a *Array) nextBytes(columns []grid.Column, rows int) (*grid.Grid, error) {
	values, err := input.ReadFull(a.data, rows*a.width)
	if err != nil {
		return nil, a.cutShort(err)
	}
	a.done += rows
	return &grid.Grid{Columns: slices.Clone(columns), Body: grid.Bytes{Values: values, Columns: a.width}}, nil
}

func (a *Array) nextCells(columns []grid.Column, rows int, typed bool) (*grid.Grid, error) {
	builder := grid.NewBuilder(columns)
	row := make([]byte, a.offset(1))
	var texts [][]string
	for range rows {
		if _, err := io.ReadFull(a.data, row); err != nil {
			return nil, a.cutShort(err)
		}
		a.done++
		if err := builder.AddRow(); err != nil {
			return nil, err
		}
		if a.element.text != nil {
			builder.ParseLabel(0, bytes.TrimSpace(a.element.text(row)), a.done)
			continue
		}
		for column := range a.width {
			v := a.element.number(row[column*a.element.size:])
			if math.Abs(v) > math.MaxFloat32 {
				return nil, fmt.Errorf("row %d, column %d holds %v: replace it, with NaN if it is unknown", a.done, column+1, v)
			}
			builder.SetNumber(column, v)
		}
		if typed {
			texts = append(texts, a.spell(row))
		}
	}
	g := builder.Grid()
	g.Typed = texts
	return g, nil
}

// spell writes a row's numbers with every digit.
func (a *Array) spell(row []byte) []string {
	texts := make([]string, a.width)
	for column := range texts {
		v, format := a.element.number(row[column*a.element.size:]), byte('g')
		if v == math.Trunc(v) {
			format = 'f'
		}
		texts[column] = strconv.FormatFloat(v, format, -1, 64)
	}
	return texts
}

// reorder turns Fortran order into rows, which takes the whole array in memory.
func (a *Array) reorder() error {
	stored, err := input.ReadFull(a.data, int(a.offset(a.rows)))
	if err != nil {
		return a.cutShort(err)
	}
	if err := a.checkEnd(); err != nil {
		return err
	}
	size := a.element.size
	ordered := make([]byte, len(stored))
	for column := range a.width {
		// Fortran order counts the axes the other way round.
		source, rest := 0, column
		for _, length := range slices.Backward(a.shape[1:]) {
			source, rest = source*length+rest%length, rest/length
		}
		for row := range a.rows {
			copy(ordered[(row*a.width+column)*size:][:size], stored[(source*a.rows+row)*size:])
		}
	}
	a.data, a.fortran = bytes.NewReader(ordered), false
	return nil
}

// checkEnd also makes gzip and zip verify their checksums.
func (a *Array) checkEnd() error {
	switch _, err := io.ReadFull(a.data, make([]byte, 1)); err {
	case io.EOF:
		return nil
	case nil:
		return fmt.Errorf("the file holds more than the shape %v in its header: save one array to a file", a.shape)
	default:
		return a.cutShort(err)
	}
}

func (a *Array) cutShort(err error) error {
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return fmt.Errorf("the file is cut short: its header promises shape %v; copy or save it again", a.shape)
	}
	return err
}

// image returns the height, width and channels of a row, if it has such a shape.
func (a *Array) image() []int {
	switch shape := a.shape[1:]; {
	case len(shape) == 2:
		return []int{shape[0], shape[1], 1}
	case len(shape) == 3 && (shape[2] == 1 || shape[2] == 3):
		return shape
	case len(shape) == 3 && shape[0] == 1:
		return []int{shape[1], shape[2], 1}
	}
	return nil
}

func inFile(name string, err error) error {
	if err == nil || name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}
