package delimited

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/dbn/dbn/datasets/internal/cell"
	"github.com/dbn/dbn/datasets/internal/input"
)

// record is a row of the sample from which a file's layout is judged.
type record struct {
	fields [][]byte
	line   int
}

// splitSample returns the records that are not blank, as far as they can be read.
func splitSample(lines [][]byte, delimiter byte) (records []record) {
	s := scanner{lines: input.LinesOf(lines), delimiter: delimiter}
	for s.lines.Number() < len(lines) {
		// A bad record is reported when it is read in earnest, unless it proves to be a title.
		if s.scan() != nil || usedWidth(s.fields) == 0 {
			continue
		}
		fields := make([][]byte, len(s.fields))
		for i, field := range s.fields {
			fields[i] = bytes.Clone(field)
		}
		records = append(records, record{fields, s.line})
	}
	return records
}

// chooseDelimiter returns the one that gives the most rows of one width. A comma loses a tie,
// since it is also a decimal mark.
func chooseDelimiter(lines [][]byte) byte {
	best, most := byte(0), 0
	for _, delimiter := range []byte("\t;|, ") {
		if !slices.ContainsFunc(lines, func(line []byte) bool { return bytes.IndexByte(line, delimiter) >= 0 }) {
			continue
		}
		records := splitSample(lines, delimiter)
		width, rows := commonWidth(records)
		if width < 2 || delimiter == ' ' && (best != 0 || !mostlyNumbers(records)) {
			continue
		}
		if rows > most {
			best, most = delimiter, rows
		}
	}
	if best == 0 {
		return ','
	}
	return best
}

// commonWidth returns the commonest number of fields, and how many records have it. One field
// must be much the commonest, or a few lines of title would outvote a short table.
func commonWidth(records []record) (width, rows int) {
	counts := map[int]int{}
	for _, r := range records {
		n := len(r.fields)
		if counts[n]++; n > 1 && counts[n] >= rows {
			width, rows = n, counts[n]
		}
	}
	if counts[1] > 3*rows {
		return 1, counts[1]
	}
	return width, rows
}

func mostlyNumbers(records []record) bool {
	numbers, others := 0, 0
	for _, r := range records[min(1, len(records)-1):] { // the first may be a header
		n := countFunc(r.fields, isNumber)
		numbers, others = numbers+n, others+len(r.fields)-n
	}
	return numbers > others
}

// findStart returns the records from the first row of the table on, and whether that is a header.
func findStart(records []record, settings Settings) (table []record, header bool) {
	width, _ := commonWidth(records)
	isHeader := func(table []record) bool {
		if settings.Header != nil {
			return *settings.Header
		}
		return looksLikeHeader(table[0].fields, table[1:], settings.Expected)
	}

	// Anything may stand above a header that spans the table.
	spans := slices.IndexFunc(records, func(r record) bool {
		return len(r.fields) >= width && usedWidth(r.fields) <= width && 2*countFunc(r.fields, isFilled) > width && !isComment(r, width)
	})
	if spans >= 0 && looksLikeHeader(records[spans].fields, records[spans+1:], settings.Expected) &&
		!slices.ContainsFunc(records[:spans], func(r record) bool { return isRow(r, width) }) {
		return records[spans:], isHeader(records[spans:])
	}
	for len(records) > 1 && (isTitle(records[0], width) || isComment(records[0], width)) {
		records = records[1:]
	}
	return records, isHeader(records)
}

// isRow reports whether a record is too much like a row of the table to be passed over.
func isRow(r record, width int) bool {
	filled := countFunc(r.fields, isFilled)
	return filled > 2 && filled >= width-1 && !isComment(r, width) || filled > 1 && 2*countFunc(r.fields, isNumber) > filled
}

func isTitle(r record, width int) bool {
	return width > 1 && usedWidth(r.fields) == 1 && (isWord(r.fields[0]) || len(r.fields) == 1 && !isNumber(r.fields[0]))
}

// isComment spares a line as wide as the table, which is how NumPy writes a header.
func isComment(r record, width int) bool {
	return bytes.HasPrefix(r.fields[0], []byte("#")) && len(r.fields) != width
}

// looksLikeHeader compares the first row with the rows below it.
func looksLikeHeader(first [][]byte, below []record, expected []string) bool {
	names := make(map[string]bool, len(expected))
	for _, name := range expected {
		names[name] = true
	}
	var wordsOverNumbers, recurring int
	for i, field := range first {
		if !isWord(field) {
			continue
		}
		column := columnOf(below, i)
		switch {
		case slices.ContainsFunc(column, func(other []byte) bool { return bytes.Equal(other, field) }) && countFunc(column, isValue) == 0:
			recurring++
		case names[string(field)]:
			return true
		case countFunc(column, isValue) > countFunc(column, isWord):
			wordsOverNumbers++
		}
	}
	switch values := countFunc(first, isValue); {
	case values == 0:
		return wordsOverNumbers > 0 || recurring == 0 && countFunc(first, isWord) > 0
	case countsColumns(first, below):
		return true
	default: // a header with a year or two in it, rather than a row with a stray word
		return wordsOverNumbers >= values
	}
}

// countsColumns recognises the header 0,1,2,… that pandas gives to an array, and runs of years.
func countsColumns(first [][]byte, below []record) bool {
	start, run := 0, 0
	for _, field := range first {
		if !isValue(field) {
			continue
		}
		n, err := strconv.Atoi(string(field))
		if run == 0 {
			start = n
		}
		if err != nil || n != start+run {
			return false
		}
		run++
	}
	if start != 0 {
		return start >= 1900 && start <= 2100 && run >= 2 && isWord(first[0])
	}
	fractions := slices.ContainsFunc(below, func(r record) bool { return slices.ContainsFunc(r.fields, isFraction) })
	return run >= 8 || fractions && (run >= 3 || run == 2 && len(first) > 2)
}

func columnOf(records []record, i int) (column [][]byte) {
	for _, r := range records {
		if i < len(r.fields) {
			column = append(column, r.fields[i])
		}
	}
	return column
}

func countFunc(fields [][]byte, is func([]byte) bool) (n int) {
	for _, field := range fields {
		if is(field) {
			n++
		}
	}
	return n
}

func isFilled(field []byte) bool { return len(field) > 0 }

func isNumber(field []byte) bool {
	_, ok := cell.AnyNumber(field)
	return ok
}

func isFraction(field []byte) bool { return bytes.ContainsAny(field, ".,") && isNumber(field) }

// isValue reports whether a field is a number or a date.
func isValue(field []byte) bool {
	_, isTime := cell.Time(field)
	return isTime || isNumber(field)
}

func isWord(field []byte) bool { return !cell.Missing(field) && !isValue(field) }
