package datasets

import (
	"bufio"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/dbn/dbn/datasets/internal/array"
	"github.com/dbn/dbn/datasets/internal/cell"
)

// Writer writes a table of results, a chunk at a time.
type Writer interface {
	// Write adds rows, each made of its text cells and then its values. Either may be nil.
	Write(text [][]string, values Rows) error
	// Finish completes the file. It does not close it.
	Finish() error
}

// NewCSVWriter writes CSV with a header. Text that a spreadsheet would run as a formula gets an
// apostrophe in front; a number, such as -1 or +1, never does. NaN is an empty cell.
func NewCSVWriter(w io.Writer, header []string) Writer {
	return &csvWriter{out: csv.NewWriter(w), header: header}
}

type csvWriter struct {
	out     *csv.Writer
	header  []string
	started bool
	record  []string
}

func (w *csvWriter) Write(text [][]string, values Rows) error {
	if !w.started {
		w.started = true
		if err := w.writeRow(w.header, nil); err != nil {
			return err
		}
	}
	err := joinRows(text, values, len(w.header), w.writeRow)
	w.out.Flush()
	if err != nil {
		return err
	}
	return w.out.Error()
}

func (w *csvWriter) Finish() error { return w.Write(nil, nil) }

func (w *csvWriter) writeRow(text []string, values []float32) error {
	w.record = w.record[:0]
	for _, t := range text {
		w.record = append(w.record, defuse(t))
	}
	for _, v := range values {
		w.record = append(w.record, formatNumber(float64(v), 32))
	}
	if len(w.record) == 1 && w.record[0] == "" {
		w.record[0] = "NA" // readers skip a blank line
	}
	return w.out.Write(w.record)
}

// defuse keeps a spreadsheet from running text as a formula.
func defuse(text string) string {
	start := strings.TrimLeft(text, " \n")
	if start == "" || !strings.Contains("=+-@\t\r", start[:1]) {
		return text
	}
	if _, isNumber := cell.AnyNumber([]byte(start)); isNumber {
		return text
	}
	return "'" + text
}

// formatNumber writes the fewest digits that give v back, with no exponent at everyday sizes.
func formatNumber(v float64, bits int) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return ""
	case 1e-4 <= size && size < 1e16:
		return strconv.FormatFloat(v, 'f', -1, bits)
	}
	return strconv.FormatFloat(v, 'g', -1, bits)
}

// NewNPYWriter writes a matrix as a .npy file, from the start of w. It is float32, or float64 if
// the rows have text cells, which must then spell numbers or be missing.
func NewNPYWriter(w io.WriteSeeker, columns int) Writer {
	return &npyWriter{file: w, out: bufio.NewWriter(w), columns: columns}
}

type npyWriter struct {
	file          io.WriteSeeker
	out           *bufio.Writer
	rows, columns int
	double        bool
	row           []byte
}

func (w *npyWriter) Write(text [][]string, values Rows) error {
	return joinRows(text, values, w.columns, w.writeRow)
}

func (w *npyWriter) writeRow(text []string, values []float32) error {
	w.row = w.row[:0]
	if w.rows == 0 {
		w.double = len(text) > 0
		w.row = w.header()
	}
	w.rows++
	for _, t := range text {
		v, err := strconv.ParseFloat(t, 64)
		if cell.Missing([]byte(t)) {
			v = math.NaN()
		} else if err != nil {
			return fmt.Errorf("row %d has %.60q, and a .npy file holds only plain numbers: write a .csv file instead", w.rows, t)
		}
		w.add(v)
	}
	for _, v := range values {
		w.add(float64(v))
	}
	_, err := w.out.Write(w.row)
	return err
}

func (w *npyWriter) add(v float64) {
	if w.double {
		w.row = binary.LittleEndian.AppendUint64(w.row, math.Float64bits(v))
	} else {
		w.row = binary.LittleEndian.AppendUint32(w.row, math.Float32bits(float32(v)))
	}
}

func (w *npyWriter) header() []byte {
	if w.double {
		return array.NPYHeader("<f8", w.rows, w.columns)
	}
	return array.NPYHeader("<f4", w.rows, w.columns)
}

// Finish writes the header again, now that the number of rows is known.
func (w *npyWriter) Finish() error {
	if err := w.out.Flush(); err != nil {
		return err
	}
	if _, err := w.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := w.file.Write(w.header())
	return err
}

// joinRows passes on each row's text and values, which together must fill the columns.
func joinRows(text [][]string, values Rows, columns int, write func([]string, []float32) error) error {
	rows := len(text)
	var numbers []float32
	if values != nil {
		rows, numbers = values.Len(), make([]float32, values.Width())
	}
	if text != nil && len(text) != rows {
		return errors.New("the text and the values to write differ in their number of rows")
	}
	for row := range rows {
		var cells []string
		if text != nil {
			cells = text[row]
		}
		if values != nil {
			values.Read(numbers, row)
		}
		if got := len(cells) + len(numbers); got != columns {
			return fmt.Errorf("a row to write has %s, but the file has %s", count(got, "cell"), count(columns, "column"))
		}
		if err := write(cells, numbers); err != nil {
			return err
		}
	}
	return nil
}
