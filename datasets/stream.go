package datasets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dbn/dbn/datasets/internal/cell"
	"github.com/dbn/dbn/datasets/internal/grid"
)

// StreamSettings says how to read a source in chunks. The zero value works.
type StreamSettings struct {
	OpenSettings

	// Part is "train" or "test". The default is the test part if the source has one.
	Part string
	// Keep is columns whose text is passed on, exactly as typed.
	Keep []string
	// Incomplete encodes as EncodeIncomplete does, and allows Chunk.Complete.
	Incomplete bool
	// Rows is the most rows in a chunk. The default makes about a quarter of a million values.
	Rows int
}

// Stream reads a source a chunk at a time, in memory that does not grow with it.
type Stream struct {
	source   *source
	part     grid.Reader
	settings StreamSettings
	found    findings
	started  bool
}

// Chunk is some rows of a stream, encoded. It stays valid after the stream moves on.
type Chunk struct {
	*Set

	// Kept has each row's text in the Keep columns, whose names are KeptNames. It is nil without Keep.
	Kept      [][]string
	KeptNames []string

	binding *binding // nil unless the stream is Incomplete
}

// Stream opens any source that Open does, to encode it chunk by chunk. Close it after use.
func (s *Schema) Stream(ctx context.Context, src string, settings StreamSettings) (*Stream, error) {
	if err := errors.Join(s.Validate(), checkChoice("--part", &settings.Part, "train", "test")); err != nil {
		return nil, err
	}
	settings.Schema = s
	if settings.Rows <= 0 {
		settings.Rows = max(1<<18/max(s.Width(), len(s.Columns)), 64)
	}
	settings.Rows = min(settings.Rows, grid.MaxWords) // so that no word overflows
	source, err := openSource(ctx, src, settings.OpenSettings, reading{typed: settings.Incomplete || len(settings.Keep) > 0, keepEmpty: true})
	if err != nil {
		return nil, err
	}
	stream := &Stream{source: source, part: source.test, settings: settings}
	if settings.Part == "test" && source.test == nil {
		source.close()
		return nil, fmt.Errorf("%s has no test part: leave out --part", source.name)
	}
	if settings.Part == "train" || source.test == nil {
		stream.part = source.train
	}
	return stream, nil
}

// Next returns the next rows in order, or io.EOF after the last. The first chunk is always there,
// even if it has no rows.
func (s *Stream) Next() (*Chunk, error) {
	if err := s.source.ctx.Err(); err != nil {
		return nil, err
	}
	t, err := s.source.next(s.part, s.settings.Rows)
	if err != nil {
		return nil, err
	}
	if t.Len() == 0 && s.started {
		return nil, io.EOF
	}
	s.started = true
	chunk, err := s.encode(t)
	return chunk, inSource(s.source.name, err)
}

func (s *Stream) encode(t *Table) (*Chunk, error) {
	t = t.widenedFor(s.settings.Schema)
	keep, err := indexColumns(t.grid.Columns).findAll("--keep", s.settings.Keep)
	if err != nil {
		return nil, err
	}
	t.ignored = slices.Concat(t.ignored, keep) // an ID may be a column that the model never saw
	b, err := bind(s.settings.Schema, t)
	if err != nil {
		return nil, err
	}
	chunk := &Chunk{}
	if chunk.Set, err = b.encode(s.settings.Incomplete, &s.found); err != nil {
		return nil, err
	}
	if len(keep) > 0 {
		chunk.KeptNames, chunk.Kept = t.typed(keep)
	}
	if s.settings.Incomplete {
		chunk.binding = b
	}
	return chunk, nil
}

// Notes tells a user about the rows so far, as Encode's notes do.
func (s *Stream) Notes() []string {
	return slices.Concat(s.part.Notes(), s.found.notes(s.settings.Schema, s.settings.Incomplete))
}

// Close releases the stream's files.
func (s *Stream) Close() { s.source.close() }

// Complete returns the chunk's rows as they were typed, in all their columns, with the missing
// features decoded from the same rows of inferred. Labels that a format keeps beside its rows are
// left out.
func (c *Chunk) Complete(inferred Rows) (header []string, records [][]string, err error) {
	b := c.binding
	if b == nil {
		return nil, nil, errors.New("only a stream opened as Incomplete can be completed")
	}
	if err := checkWidth(inferred, c.Width(), "feature"); err != nil {
		return nil, nil, err
	}
	if inferred.Len() != c.Len() {
		return nil, nil, fmt.Errorf("%s cannot complete a chunk of %d", count(inferred.Len(), "row"), c.Len())
	}
	columns := make([]int, b.grid.Body.Width())
	for i := range columns {
		columns[i] = i
	}
	header, records = b.typed(columns)
	features := make([]float32, c.Width())
	for r, record := range records {
		inferred.Read(features, r)
		b.fillRecord(record, features)
	}
	return header, records, nil
}

func (b *binding) fillRecord(record []string, features []float32) {
	for i, column := range b.numbers {
		if text := &record[column.at]; cell.Missing([]byte(*text)) {
			if *text = column.decodeNumber(features[i]); b.grid.Columns[column.at].Comma {
				*text = strings.Replace(*text, ".", ",", 1)
			}
		}
	}
	groups := features[len(b.numbers):]
	for _, column := range b.categories {
		if text := record[column.at]; cell.Missing([]byte(text)) && !column.hasCategory(text) {
			record[column.at] = column.decodeCategory(groups)
		}
		groups = groups[column.width():]
	}
}

// typed returns the names of some columns, and each row's text in them.
func (t *Table) typed(columns []int) (names []string, records [][]string) {
	for _, column := range columns {
		names = append(names, t.grid.Columns[column].Name)
	}
	records = make([][]string, t.Len())
	for r := range records {
		row := t.row(r)
		records[r] = make([]string, len(columns))
		for i, column := range columns {
			records[r][i] = row.Typed(column)
		}
	}
	return names, records
}
