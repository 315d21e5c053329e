// Package grid holds a table as it was read, at four bytes a cell.
//
// A cell is a float32. A missing one is NaN, and a word is a NaN whose payload is its place in the
// column's dictionary, so a column's type need not be known while it is read.
package grid

import (
	"math"
	"strconv"

	"github.com/dbn/dbn/datasets/internal/cell"
)

// Reader reads a source in pieces.
type Reader interface {
	// Next returns at most the given number of rows; a grid with none means the end.
	Next(rows int) (*Grid, error)
	// Notes says what was assumed about the source so far.
	Notes() []string
}

// Body stores cells.
type Body interface {
	Len() int
	Width() int
	At(row, column int) float32
}

// Grid is rows of cells.
type Grid struct {
	Columns []Column // those of Body, then those of side
	Body    Body
	side    Body

	Named   bool  // the names come from a header
	Labels  []int // columns that the format itself marks as labels
	Classes bool  // and it says that they are classes
	Image   []int // height, width and channels, if the rows of Body are images

	// Typed is the exact text of Body's cells, if the reader was asked to keep it.
	Typed [][]string
}

// Column is what the cells of one column share.
type Column struct {
	Name       string
	Words      []Word
	Times      bool // some of its numbers were written as dates
	Comma      bool // its decimal mark is a comma
	ZeroPadded bool // some of its numbers were written with leading zeros
	Untitled   bool // the header leaves its name empty

	low []float32 // by row, what float32 lost of large numbers
}

// Word is a cell that is kept as text.
type Word struct {
	Text   string
	Number float64 // what it spells, or NaN
	Line   int     // where it first stands
}

// Unnamed returns columns called x1, x2 and so on, or counted from another first number.
func Unnamed(first, width int) []Column {
	columns := make([]Column, width)
	for i := range columns {
		columns[i].Name = "x" + strconv.Itoa(first+i)
	}
	return columns
}

// Len is the number of rows.
func (g *Grid) Len() int { return g.Body.Len() }

// Attach adds the columns of side after the grid's own, and returns their places.
// A grid has at most one side.
func (g *Grid) Attach(side *Grid) (places []int) {
	for _, column := range side.Columns {
		places = append(places, len(g.Columns))
		g.Columns = append(g.Columns, column)
	}
	g.side = side.Body
	return places
}

// Row returns a view of one row.
func (g *Grid) Row(row int) Row {
	view := Row{grid: g, row: row}
	if dense, ok := g.Body.(*blocks); ok {
		view.dense = dense.row(row)
	}
	return view
}

// Row is one row of a grid.
type Row struct {
	grid  *Grid
	row   int
	dense []float32
}

// Number returns a cell's value, or NaN if it is missing or a word that spells no number.
func (r *Row) Number(column int) float64 {
	if column < len(r.dense) {
		if v := r.dense[column]; -large < v && v < large {
			return float64(v)
		}
	}
	if word := r.Word(column); word != nil {
		return word.Number
	}
	v := float64(r.cell(column))
	if low := r.grid.Columns[column].low; r.row < len(low) {
		v += float64(low[r.row])
	}
	return v
}

// Word returns the word in a cell, or nil if it is a plain number or missing.
func (r *Row) Word(column int) *Word {
	if bits := math.Float32bits(r.cell(column)); bits > missingBits && bits < signBit {
		return &r.grid.Columns[column].Words[bits-missingBits-1]
	}
	return nil
}

// Text returns a cell's word, its number in a standard spelling, or "" if it is missing.
func (r *Row) Text(column int) string {
	if word := r.Word(column); word != nil {
		return word.Text
	}
	return Format(r.Number(column))
}

// Mark returns how a missing cell was written, such as "NA". It is "" for any other cell.
func (r *Row) Mark(column int) string {
	if place := math.Float32bits(r.cell(column)) - markBits; place < uint32(len(cell.Marks)) {
		return cell.Marks[place]
	}
	return ""
}

// Typed is like Text, but exact if the grid kept what was typed.
func (r *Row) Typed(column int) string {
	if typed := r.grid.Typed; typed != nil && column < len(typed[r.row]) {
		return typed[r.row][column]
	}
	return r.Text(column)
}

func (r *Row) cell(column int) float32 {
	if width := r.grid.Body.Width(); column >= width {
		return r.grid.side.At(r.row, column-width)
	}
	return r.grid.Body.At(r.row, column)
}

const (
	missingBits = 0x7fc00000
	signBit     = 0x80000000
	markBits    = signBit | missingBits // plus a place in cell.Marks

	// large is the size from which a number, such as a timestamp, is kept to 48 bits, not 24.
	large = 1 << 20
)

// splitNumber returns the cell for a number, and the remainder that is kept beside it.
func splitNumber(v float64) (high, low float32) {
	if high = float32(v); -large < high && high < large {
		return high, 0
	}
	return high, float32(v - float64(high))
}

// Round returns v as a grid would give it back.
func Round(v float64) float64 {
	high, low := splitNumber(v)
	return float64(high) + float64(low)
}

// Format spells a number with the digits that a grid keeps of it. NaN is "".
func Format(v float64) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return ""
	case v == math.Trunc(v) && size < 1e15:
		return strconv.FormatInt(int64(v), 10)
	case size < large:
		return strconv.FormatFloat(v, 'g', -1, 32)
	}
	return strconv.FormatFloat(v, 'g', 14, 64)
}
