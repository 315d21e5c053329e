package delimited

import (
	"bytes"
	"fmt"
	"io"

	"github.com/dbn/dbn/datasets/internal/input"
)

// scanner splits lines into trimmed fields. Unlike encoding/csv it allows padding round quotes,
// and it leaves no garbage, which would double the memory that a large table takes to read.
type scanner struct {
	lines     *input.Lines
	delimiter byte // a space stands for any run of spaces

	fields   [][]byte // valid until the next call of scan
	line     int      // where the record starts
	quoted   bool     // its last field stands in quotes
	unquoted []byte
}

// scan reads the next record, which may be blank, or returns io.EOF.
func (s *scanner) scan() error {
	rest, err := s.lines.Next()
	if err != nil {
		return err
	}
	s.fields, s.unquoted, s.line, s.quoted = s.fields[:0], s.unquoted[:0], s.lines.Number(), false
	if s.delimiter == ' ' {
		rest = bytes.TrimSpace(rest)
	}
	if s.delimiter != ' ' && bytes.IndexByte(rest, '"') < 0 && len(rest) < input.MaxColumns {
		s.splitPlain(rest)
		return nil
	}
	for more := true; more; rest = rest[min(1, len(rest)):] {
		if len(s.fields) == input.MaxColumns {
			return fmt.Errorf("line %d is past the limit of %d columns", s.line, input.MaxColumns)
		}
		if rest, err = s.cutField(rest); err != nil {
			return err
		}
		more = len(rest) > 0
	}
	return nil
}

// splitPlain is the fast path, for a line with no quotes.
func (s *scanner) splitPlain(line []byte) {
	fields, start := s.fields, 0
	for i, c := range line {
		if c == s.delimiter {
			fields, start = append(fields, trim(line[start:i])), i+1
		}
	}
	s.fields = append(fields, trim(line[start:]))
}

// cutField adds one field, and returns the rest of the line from its delimiter on.
func (s *scanner) cutField(rest []byte) ([]byte, error) {
	for len(rest) > 0 && (rest[0] == ' ' || rest[0] == '\t' && s.delimiter != '\t') {
		rest = rest[1:]
	}
	// A field is copied, because a later one may go on to another line.
	start := len(s.unquoted)
	if s.quoted = len(rest) > 0 && rest[0] == '"'; s.quoted {
		var err error
		if rest, err = s.unquote(rest[1:]); err != nil {
			return nil, err
		}
	}
	end := bytes.IndexByte(rest, s.delimiter)
	if end < 0 {
		end = len(rest)
	}
	if s.quoted && len(trim(rest[:end])) > 0 {
		return nil, fmt.Errorf(`line %d: text follows the closing quote of cell %d; write a quote inside quotes as ""`, s.line, len(s.fields)+1)
	}
	s.unquoted = append(s.unquoted, rest[:end]...)
	s.fields = append(s.fields, trim(s.unquoted[start:]))
	return rest[end:], nil
}

// unquote copies text up to the closing quote, and returns what follows that.
func (s *scanner) unquote(rest []byte) ([]byte, error) {
	for {
		text, after, found := bytes.Cut(rest, []byte(`"`))
		s.unquoted = append(s.unquoted, text...)
		switch {
		case found && bytes.HasPrefix(after, []byte(`"`)):
			s.unquoted, rest = append(s.unquoted, '"'), after[1:]
		case found:
			return after, nil
		default:
			line, err := s.lines.Next()
			if err == io.EOF || len(s.unquoted) > input.MaxLine {
				return nil, fmt.Errorf("line %d: the quote that opens cell %d is never closed", s.line, len(s.fields)+1)
			}
			if err != nil {
				return nil, err
			}
			s.unquoted, rest = append(s.unquoted, '\n'), line
		}
	}
}

func trim(field []byte) []byte {
	if n := len(field); n > 0 && field[0]-'!' <= '~'-'!' && field[n-1]-'!' <= '~'-'!' {
		return field // both ends are visible ASCII
	}
	return bytes.TrimSpace(field)
}

// usedWidth is the number of fields up to the last one that is not empty.
func usedWidth(fields [][]byte) int {
	n := len(fields)
	for n > 0 && len(fields[n-1]) == 0 {
		n--
	}
	return n
}
