// Package libsvm reads the sparse text format of LIBSVM: a label, then index:value pairs.
package libsvm

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/dbn/dbn/datasets/internal/cell"
	"github.com/dbn/dbn/datasets/internal/grid"
	"github.com/dbn/dbn/datasets/internal/input"
)

// rowStart is an optional label and one pair. The label's form keeps out dates followed by a time.
var rowStart = regexp.MustCompile(`^\s*(([-+]?[\d.,]+([eE][-+]?\d+)?|[\pL?][\pL\d_-]*)\s+)?(qid:\d+\s+)?\d+:[-+.,\w]+(\s|$)`)

// Detect reports whether a file's first lines are in this format.
func Detect(sample [][]byte) bool {
	votes := 0
	for _, line := range sample {
		line = content(line)
		if _, onlyLabel := cell.Number(line, '.'); len(line) == 0 || onlyLabel {
			continue
		}
		if start := rowStart.Find(line); start != nil && endsInPair(line) {
			votes++
		} else {
			votes--
		}
	}
	return votes > 0
}

// endsInPair tells a row from a line of CSV that starts with a time of day.
func endsInPair(line []byte) bool {
	_, value, _ := bytes.Cut(line[bytes.LastIndexAny(line, " \t")+1:], []byte(":"))
	_, ok := cell.Number(value, '.')
	return ok
}

func content(line []byte) []byte {
	line, _, _ = bytes.Cut(line, []byte("#"))
	return bytes.TrimSpace(line)
}

// Reader is a grid.Reader whose grids are sparse, and as wide as their own highest index.
type Reader struct{ lines *input.Lines }

// NewReader reads rows from lines.
func NewReader(lines *input.Lines) *Reader { return &Reader{lines} }

// Notes is empty: the format leaves nothing to assume.
func (r *Reader) Notes() []string { return nil }

// Next reads at most the given number of rows.
func (r *Reader) Next(rows int) (*grid.Grid, error) {
	body := grid.Sparse{First: 1}
	labels := grid.NewBuilder([]grid.Column{{Name: "label"}})
	var entries []grid.Entry
	last := 1
	for body.Len() < rows {
		line, err := r.lines.Next()
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, err
		}
		if line = content(line); len(line) == 0 {
			continue
		}
		var label []byte
		if label, entries, err = parseRow(line, entries[:0]); err == nil {
			err = labels.AddRow()
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.lines.Number(), err)
		}
		labels.ParseLabel(0, label, r.lines.Number())
		body.Rows = append(body.Rows, slices.Clone(entries))
		if len(entries) > 0 {
			body.First = min(body.First, int(entries[0].Index))
			last = max(last, int(entries[len(entries)-1].Index))
		}
	}
	body.Columns = last + 1 - body.First
	g := &grid.Grid{Columns: grid.Unnamed(body.First, body.Columns), Body: body}
	g.Labels = g.Attach(labels.Grid())
	return g, nil
}

// parseRow appends a line's pairs to entries, in order of index.
func parseRow(line []byte, entries []grid.Entry) (label []byte, _ []grid.Entry, err error) {
	for field := range bytes.FieldsSeq(line) {
		name, text, isPair := bytes.Cut(field, []byte(":"))
		if !isPair && label == nil && len(entries) == 0 {
			if label = field; bytes.Contains(label, []byte(",")) {
				return nil, nil, fmt.Errorf("%q is several labels, and a row can have only one", label)
			}
			continue
		}
		if string(name) == "qid" {
			continue
		}
		index, err := strconv.Atoi(string(name))
		value, ok := cell.Number(text, '.')
		if err != nil || index < 0 || !ok || bytes.Contains(text, []byte(",")) {
			return nil, nil, fmt.Errorf("%q is not a pair such as 3:0.5", field)
		}
		if index >= input.MaxColumns {
			return nil, nil, fmt.Errorf("index %d is past the limit of %d columns", index, input.MaxColumns)
		}
		entries = append(entries, grid.Entry{Index: int32(index), Value: float32(value)})
	}
	slices.SortFunc(entries, func(a, b grid.Entry) int { return cmp.Compare(a.Index, b.Index) })
	for i := 1; i < len(entries); i++ {
		if entries[i].Index == entries[i-1].Index {
			return nil, nil, fmt.Errorf("index %d appears twice", entries[i].Index)
		}
	}
	return label, entries, nil
}
