// Package delimited reads CSV and its relatives as people save them.
package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dbn/dbn/datasets/internal/grid"
	"github.com/dbn/dbn/datasets/internal/input"
)

// Settings says what is known about a file beforehand.
type Settings struct {
	Header    *bool    // nil to judge by the first rows
	Decimal   string   // "point", "comma", or "" to judge by the first rows
	Expected  []string // names that give a header away
	Typed     bool     // keep the exact text of every cell
	KeepEmpty bool     // a record of empty cells is a row, unless only such follow it

	// Labels picks the columns whose numbers keep their spelling.
	Labels func([]grid.Column) []int
}

// Reader is a grid.Reader of delimited text.
type Reader struct {
	scanner   scanner
	columns   []grid.Column
	isLabel   []bool
	named     bool
	typed     bool
	keepEmpty bool
	notes     []string

	emptied int      // records of empty cells that have not been given as rows
	ahead   [][]byte // a row that waits for the empty ones above it to be given

	joined    int    // rows that span lines
	firstJoin [2]int // the first and last line of the first of them
}

// NewReader judges the layout by the first lines, and reads up to the first row.
func NewReader(lines *input.Lines, settings Settings) (*Reader, error) {
	sample, err := lines.Sample()
	if err != nil {
		return nil, err
	}
	r := &Reader{scanner: scanner{lines: lines, delimiter: chooseDelimiter(sample)}, typed: settings.Typed, keepEmpty: settings.KeepEmpty}
	records := splitSample(sample, r.scanner.delimiter)
	if len(records) == 0 {
		return nil, r.whyEmpty()
	}
	table, named := findStart(records, settings)
	first := table[0]
	if title := len(table) < len(records); title || named {
		if err := r.skipTo(first.line, title); err != nil {
			return nil, err
		}
	}
	if r.named = named; named {
		table = table[1:]
		r.nameColumns(first.fields, table)
		err = r.scan()
	} else {
		r.columns = grid.Unnamed(1, tableWidth(first.fields, table))
		if settings.Header == nil {
			r.notes = append(r.notes, fmt.Sprintf("line %d is read as data, so the columns are called x1, x2, … (--header true)", first.line))
		}
	}
	if err != nil {
		return nil, err
	}
	r.isLabel = make([]bool, len(r.columns))
	for _, column := range settings.Labels(r.columns) {
		r.isLabel[column] = true
	}
	return r, r.chooseMarks(table, settings.Decimal)
}

// whyEmpty explains a sample that has no record.
func (r *Reader) whyEmpty() error {
	for {
		if err := r.scanner.scan(); err == io.EOF {
			return errors.New("the file is empty")
		} else if err != nil {
			return err
		} else if usedWidth(r.scanner.fields) > 0 {
			return fmt.Errorf("the table starts only on line %d: delete the lines above it", r.scanner.line)
		}
	}
}

// skipTo passes over what stands above the table. With no title there, that must all be blank.
func (r *Reader) skipTo(line int, title bool) error {
	if title {
		r.notes = append(r.notes, fmt.Sprintf("the text above line %d is skipped as a title", line))
	}
	for r.scanner.lines.Number() < line-1 {
		var err error
		if title {
			_, err = r.scanner.lines.Next()
		} else {
			err = r.scanner.scan()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tableWidth is the width of the first row, less columns at its end that are empty in every row.
func tableWidth(first [][]byte, rows []record) int {
	width := usedWidth(first)
	for _, row := range rows {
		width = max(width, min(usedWidth(row.fields), len(first)))
	}
	return width
}

func (r *Reader) nameColumns(header [][]byte, rows []record) {
	header[0] = bytes.TrimPrefix(header[0], []byte("# "))
	if len(rows) > 1 && !slices.ContainsFunc(rows, func(row record) bool { return len(row.fields) != len(header)+1 }) && hasRowNames(rows) {
		header = slices.Insert(header, 0, []byte("index"))
	}
	r.columns = grid.Unnamed(1, tableWidth(header, rows))
	taken := map[string]int{}
	for i := range r.columns {
		name := r.columns[i].Name
		if r.columns[i].Untitled = len(header[i]) == 0; !r.columns[i].Untitled {
			name = strings.Join(strings.Fields(string(header[i])), " ")
		}
		if original := name; taken[name] > 0 {
			for ; taken[name] > 0; taken[original]++ {
				name = fmt.Sprintf("%s.%d", original, taken[original])
			}
			r.notes = append(r.notes, fmt.Sprintf("the header repeats %q, so column %d is called %q", original, i+1, name))
		}
		taken[name]++
		r.columns[i].Name = name
	}
}

// hasRowNames recognises R's tables, which number the rows in a column that the header leaves out.
func hasRowNames(rows []record) bool {
	for i, row := range rows {
		if string(row.fields[0]) != fmt.Sprint(i+1) {
			return false
		}
	}
	return slices.ContainsFunc(rows, func(row record) bool { return usedWidth(row.fields) == len(row.fields) })
}

// Notes says what was assumed about the file so far.
func (r *Reader) Notes() []string {
	notes := slices.Clip(r.notes)
	if r.emptied > 0 && r.ahead == nil {
		notes = append(notes, fmt.Sprintf("rows with every cell empty are skipped: %d", r.emptied))
	}
	if r.joined > 0 {
		notes = append(notes, fmt.Sprintf("lines %d to %d are read as one row, since a quoted cell spans them: check that the quotes are meant (such rows: %d)", r.firstJoin[0], r.firstJoin[1], r.joined))
	}
	return notes
}

// Next reads at most the given number of rows.
func (r *Reader) Next(rows int) (*grid.Grid, error) {
	builder := grid.NewBuilder(r.columns)
	var typed [][]string
	for builder.Len() < rows {
		fields, err := r.nextRow()
		if err == io.EOF {
			break
		}
		if err == nil {
			err = builder.AddRow()
		}
		if err != nil {
			return nil, err
		}
		for column, field := range fields {
			if r.isLabel[column] {
				builder.ParseLabel(column, field, r.scanner.line)
			} else {
				builder.Parse(column, field, r.scanner.line)
			}
		}
		if r.typed {
			typed = append(typed, toStrings(fields))
		}
	}
	g := builder.Grid()
	g.Named, g.Typed = r.named, typed
	return g, nil
}

// nextRow returns one field for each column. Empty records are kept only once a row follows them,
// since spreadsheets leave some below a table.
func (r *Reader) nextRow() (fields [][]byte, err error) {
	if r.ahead == nil {
		if r.ahead, err = r.skipToRow(); err != nil {
			return nil, err
		}
	}
	if r.keepEmpty && r.emptied > 0 {
		r.emptied--
		return make([][]byte, len(r.columns)), nil
	}
	fields, r.ahead = r.ahead, nil
	return fields, nil
}

// skipToRow passes over blank lines, and counts the empty records among them.
func (r *Reader) skipToRow() ([][]byte, error) {
	for {
		if err := r.scan(); err != nil {
			return nil, err
		}
		fields, width := r.scanner.fields, len(r.columns)
		switch used := usedWidth(fields); {
		case used == 0 && width == 1 && r.scanner.quoted && r.keepEmpty: // how pandas writes a lone missing cell
			return fields[:width], nil
		case used == 0 && (len(fields) > 1 || r.scanner.quoted):
			r.emptied++
		case used == 0:
		case used > width:
			return nil, fmt.Errorf("line %d has %d cells, but the table has %d columns: put quotes round any cell that contains %q", r.scanner.line, used, width, r.scanner.delimiter)
		case len(fields) < width:
			return nil, fmt.Errorf("line %d has only %d of the table's %d cells: complete the line or delete it", r.scanner.line, len(fields), width)
		default:
			return fields[:width], nil
		}
	}
}

// scan reads a record, and keeps track of those that span lines: a stray quote swallows rows.
func (r *Reader) scan() error {
	if err := r.scanner.scan(); err != nil {
		return err
	}
	if first, last := r.scanner.line, r.scanner.lines.Number(); last > first {
		if r.joined++; r.joined == 1 {
			r.firstJoin = [2]int{first, last}
		}
	}
	return nil
}

func toStrings(fields [][]byte) []string {
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = string(field)
	}
	return texts
}
