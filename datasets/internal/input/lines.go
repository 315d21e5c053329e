package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Lines reads text as lines of valid UTF-8, however they end.
type Lines struct {
	scanner *bufio.Scanner // nil if the lines are all in ahead
	ahead   [][]byte
	number  int
}

// NewLines decodes r from the named encoding. A byte-order mark overrides it; "" is UTF-8.
func NewLines(r io.Reader, encoding string) (*Lines, error) {
	var decoder transform.Transformer = transform.Nop
	if encoding != "" {
		named, err := htmlindex.Get(encoding)
		if err != nil {
			return nil, fmt.Errorf("--encoding %q is unknown: try windows-1252, latin1, utf-16le or shift_jis", encoding)
		}
		if named != unicode.UTF8 { // whose decoder would hide bad bytes
			decoder = named.NewDecoder()
		}
	}
	scanner := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(decoder)))
	scanner.Buffer(make([]byte, 1<<16), MaxLine)
	scanner.Split(splitLines())
	return &Lines{scanner: scanner}, nil
}

// LinesOf reads lines that are already in memory.
func LinesOf(lines [][]byte) *Lines { return &Lines{ahead: lines} }

// Number is the number, from 1, of the line that Next last returned.
func (l *Lines) Number() int { return l.number }

// Next returns a line that is valid until the next call, or io.EOF.
func (l *Lines) Next() (line []byte, err error) {
	if len(l.ahead) > 0 {
		line, l.ahead = l.ahead[0], l.ahead[1:]
	} else if line, err = l.scan(); err != nil {
		return nil, err
	}
	l.number++
	return line, nil
}

// Sample returns the next lines without consuming them: enough to tell how a file is laid out.
func (l *Lines) Sample() ([][]byte, error) {
	const fewest, most, budget = 20, 1000, 1 << 18
	size := 0
	for i := 0; i < fewest || i < most && size < budget; i++ {
		if i == len(l.ahead) {
			line, err := l.scan()
			if err == io.EOF {
				break
			}
			if err != nil {
				return nil, err
			}
			l.ahead = append(l.ahead, bytes.Clone(line))
		}
		size += len(l.ahead[i])
	}
	return l.ahead, nil
}

func (l *Lines) scan() ([]byte, error) {
	if l.scanner == nil {
		return nil, io.EOF
	}
	more := l.scanner.Scan()
	line, number := l.scanner.Bytes(), l.number+len(l.ahead)+1
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d is past the limit of %d bytes", number, MaxLine)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the file is cut short; copy or save it again")
	case err != nil:
		return nil, err
	case !more:
		return nil, io.EOF
	case !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0:
		return nil, fmt.Errorf("line %d is not UTF-8 text: name its encoding, such as --encoding windows-1252 or --encoding utf-16le", number)
	}
	return line, nil
}

// splitLines ends a line at LF, CRLF or CR.
func splitLines() bufio.SplitFunc {
	searched := 0 // so that a long line is searched once, not once for each read
	return func(data []byte, atEOF bool) (int, []byte, error) {
		end := len(data)
		for _, ending := range []byte{'\n', '\r'} {
			if i := bytes.IndexByte(data[searched:end], ending); i >= 0 {
				end = searched + i
			}
		}
		rest := data[end:]
		if len(data) == 0 || !atEOF && (len(rest) == 0 || string(rest) == "\r") {
			searched = end
			return 0, nil, nil
		}
		searched = 0
		if bytes.HasPrefix(rest, []byte("\r\n")) {
			return end + 2, data[:end], nil
		}
		return min(end+1, len(data)), data[:end], nil
	}
}
