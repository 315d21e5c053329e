package grid

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/dbn/dbn/datasets/internal/cell"
	"github.com/dbn/dbn/datasets/internal/input"
)

// MaxWords is the size of a column's dictionary. Any further words all read as Overflow.
const MaxWords = 1 << 16

// Overflow is the word that stands for those past MaxWords.
const Overflow = "…"

// Builder makes a dense grid row by row, with no allocation for most cells.
type Builder struct {
	columns []Column
	body    *blocks
	row     []float32
	codes   []map[string]int
}

// NewBuilder starts a grid with at least one column.
func NewBuilder(columns []Column) *Builder {
	return &Builder{columns: slices.Clone(columns), body: newBlocks(len(columns)), codes: make([]map[string]int, len(columns))}
}

// Len is the number of rows so far.
func (b *Builder) Len() int { return b.body.rows }

// Grid returns what was built.
func (b *Builder) Grid() *Grid { return &Grid{Columns: b.columns, Body: b.body} }

// AddRow starts a row, whose cells the other methods set.
func (b *Builder) AddRow() error {
	if b.Len() == input.MaxRows || b.Len()*b.body.width >= input.MaxValues {
		return fmt.Errorf("the table is past the limit of %d rows and %d values", input.MaxRows, input.MaxValues)
	}
	b.row = b.body.addRow()
	return nil
}

// SetNumber sets a cell to a number within float32's range. NaN is a missing cell.
func (b *Builder) SetNumber(column int, v float64) {
	if math.IsNaN(v) {
		b.row[column] = math.Float32frombits(missingBits)
		return
	}
	var low float32
	if b.row[column], low = splitNumber(v); low != 0 {
		c := &b.columns[column]
		c.low = append(c.low, make([]float32, b.Len()-len(c.low))...)
		c.low[b.Len()-1] = low
	}
}

// Parse sets a cell to what its trimmed text means.
func (b *Builder) Parse(column int, text []byte, line int) {
	if v, ok := cell.Number(text, b.mark(column)); ok {
		b.SetNumber(column, v)
		if cell.ZeroPadded(text) {
			b.columns[column].ZeroPadded = true
		}
	} else if mark := cell.Mark(text); mark >= 0 {
		b.row[column] = math.Float32frombits(markBits + uint32(mark))
	} else if v, ok := cell.Time(text); ok {
		b.columns[column].Times = true
		b.SetNumber(column, v)
	} else {
		b.SetWord(column, norm.NFC.Bytes(text), line) // an accent can be typed in two ways
	}
}

// ParseLabel is Parse for a cell that may name a class, and so keeps its spelling. Once a column
// has too many values to be classes, it is stored as plain numbers.
func (b *Builder) ParseLabel(column int, text []byte, line int) {
	if cell.Missing(text) || len(b.codes[column]) >= MaxWords/2 {
		b.Parse(column, text, line)
	} else {
		b.SetWord(column, text, line)
	}
}

// SetWord sets a cell to text, whatever it spells.
func (b *Builder) SetWord(column int, text []byte, line int) {
	code, known := b.codes[column][string(text)]
	if c := &b.columns[column]; !known {
		code = min(len(c.Words), MaxWords)
		switch len(c.Words) {
		case MaxWords + 1:
		case MaxWords:
			c.Words = append(c.Words, Word{Overflow, math.NaN(), line})
		default:
			b.addWord(column, text, line)
		}
	}
	b.row[column] = math.Float32frombits(missingBits + 1 + uint32(code))
}

func (b *Builder) addWord(column int, text []byte, line int) {
	word := Word{string(text), math.NaN(), line}
	if v, ok := cell.Number(text, b.mark(column)); ok {
		word.Number = Round(v)
	}
	if b.codes[column] == nil {
		b.codes[column] = map[string]int{}
	}
	c := &b.columns[column]
	b.codes[column][word.Text] = len(c.Words)
	c.Words = append(c.Words, word)
}

func (b *Builder) mark(column int) byte {
	if b.columns[column].Comma {
		return ','
	}
	return '.'
}
