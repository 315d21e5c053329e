package delimited

import (
	"bytes"
	"fmt"

	"github.com/dbn/dbn/datasets/internal/cell"
)

// marks is the evidence for a decimal mark.
type marks struct {
	points, commas int    // cells that are numbers with only that mark
	unclear        []byte // a cell such as 1,234, which is a number with either
	line           int    // where it stands
}

func (m *marks) add(field []byte, line int) {
	if !bytes.ContainsAny(field, ".,") {
		return
	}
	_, point := cell.Number(field, '.')
	_, comma := cell.Number(field, ',')
	switch {
	case point && comma && m.unclear == nil:
		m.unclear, m.line = field, line
	case point && !comma:
		m.points++
	case comma && !point:
		m.commas++
	}
}

func (m *marks) settled() bool { return m.points+m.commas > 0 }

// chooseMarks sets each column's decimal mark by its own cells, or else by the file's, or else
// by the delimiter.
func (r *Reader) chooseMarks(rows []record, decimal string) error {
	var file marks
	own := make([]marks, len(r.columns))
	for _, row := range rows {
		for i, field := range row.fields[:min(len(row.fields), len(own))] {
			own[i].add(field, row.line)
			file.add(field, row.line)
		}
	}
	if decimal == "" && !file.settled() && file.unclear != nil {
		hasComma := bytes.Contains(file.unclear, []byte(","))
		if hasComma && r.scanner.delimiter != ',' || !hasComma && r.scanner.delimiter == ';' {
			return fmt.Errorf(`line %d: %s may have decimals or thousands: say which the decimal mark is, with --decimal point or --decimal comma`, file.line, file.unclear)
		}
	}
	for i := range r.columns {
		comma := &r.columns[i].Comma
		switch {
		case decimal != "":
			*comma = decimal == "comma"
		case own[i].settled():
			*comma = own[i].commas > own[i].points
		case file.settled():
			*comma = file.commas > file.points
		default:
			*comma = r.scanner.delimiter == ';'
		}
	}
	if decimal == "" && file.commas > file.points {
		r.notes = append(r.notes, "numbers are read with decimal commas (--decimal point)")
	}
	return nil
}
