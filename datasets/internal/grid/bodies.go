package grid

import (
	"math/bits"
	"slices"
)

// blocks is dense rows in blocks of a fixed size, so that growing never copies them.
type blocks struct {
	blocks      [][]float32
	rows, width int
	shift       int // a block has 1<<shift rows
}

func newBlocks(width int) *blocks {
	const cellsInBlock = 1 << 16
	return &blocks{width: width, shift: bits.Len(uint(cellsInBlock / width))}
}

func (b *blocks) Len() int                   { return b.rows }
func (b *blocks) Width() int                 { return b.width }
func (b *blocks) At(row, column int) float32 { return b.row(row)[column] }

func (b *blocks) row(row int) []float32 {
	return b.blocks[row>>b.shift][row&(1<<b.shift-1)*b.width:][:b.width]
}

func (b *blocks) addRow() []float32 {
	if b.rows>>b.shift == len(b.blocks) {
		b.blocks = append(b.blocks, make([]float32, b.width<<b.shift))
	}
	b.rows++
	return b.row(b.rows - 1)
}

// Bytes is a Body of values from 0 to 255, one row after another.
type Bytes struct {
	Values  []byte
	Columns int
}

// Len is the number of rows.
func (b Bytes) Len() int { return len(b.Values) / b.Columns }

// Width is the number of columns.
func (b Bytes) Width() int { return b.Columns }

// At returns one cell.
func (b Bytes) At(row, column int) float32 { return float32(b.Values[row*b.Columns+column]) }

// Row returns one row, without copying it.
func (b Bytes) Row(row int) []byte { return b.Values[row*b.Columns:][:b.Columns] }

// Entry is a stored cell of a sparse row.
type Entry struct {
	Index int32
	Value float32
}

// Sparse is a Body whose cells are zero unless stored.
type Sparse struct {
	Rows    [][]Entry // each in order of index
	First   int       // the index of column 0
	Columns int       // entries past these are left out
}

// Len is the number of rows.
func (s Sparse) Len() int { return len(s.Rows) }

// Width is the number of columns.
func (s Sparse) Width() int { return s.Columns }

// At returns one cell.
func (s Sparse) At(row, column int) float32 {
	i, ok := slices.BinarySearchFunc(s.Rows[row], column+s.First, func(e Entry, index int) int { return int(e.Index) - index })
	if !ok {
		return 0
	}
	return s.Rows[row][i].Value
}

// Each visits the stored cells of a row, and returns how many lie outside the columns.
func (s Sparse) Each(row int, visit func(column int, v float32)) (outside int) {
	for _, entry := range s.Rows[row] {
		if column := int(entry.Index) - s.First; 0 <= column && column < s.Columns {
			visit(column, entry.Value)
		} else {
			outside++
		}
	}
	return outside
}

// WithSparseColumns returns a grid with a Sparse body as if it had other columns: width of them,
// from the index first.
func (g *Grid) WithSparseColumns(first, width int) *Grid {
	body := g.Body.(Sparse)
	resized := &Grid{Columns: Unnamed(first, width), Body: Sparse{body.Rows, first, width}}
	resized.Labels = resized.Attach(&Grid{Columns: g.Columns[body.Columns:], Body: g.side})
	return resized
}
