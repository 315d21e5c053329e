package datasets

import (
	"bytes"
	"fmt"
	"math"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/dbn/dbn/datasets/internal/cell"
	"github.com/dbn/dbn/datasets/internal/grid"
)

// EncodeRecord returns the features of one raw record, the same as a file would give.
//
// Its keys are column names, and those that the schema does not use are passed over. A value is a
// number, a time.Time, text as it would stand in a cell with a decimal point, or nil if it is missing.
func (s *Schema) EncodeRecord(record map[string]any) ([]float32, error) {
	features := make([]float32, 0, s.Width())
	for _, column := range s.having(RoleNumber) {
		v, word, err := readField(record, column)
		switch {
		case err != nil:
			return nil, err
		case word != "":
			return nil, fmt.Errorf("column %q holds numbers, but %.60q is not one", column.Name, word)
		case math.IsNaN(v):
			v = column.Fill
		}
		features = append(features, s.encodeNumber(column, v))
	}
	for _, column := range s.having(RoleCategory) {
		v, word, err := readField(record, column)
		if err != nil {
			return nil, err
		}
		if word == "" {
			word = grid.Format(v)
		}
		start := len(features)
		features = features[:start+column.width()]
		column.encodeCategory(features[start:], word, false)
	}
	return features, nil
}

// readField returns a number, a word, or NaN and "" for a missing value.
func readField(record map[string]any, column *Column) (v float64, word string, err error) {
	value, ok := record[column.Name]
	if !ok {
		return 0, "", fmt.Errorf("the record lacks column %q: give it as nil if its value is unknown", column.Name)
	}
	if moment, ok := value.(time.Time); ok {
		value = moment.UTC().Format(time.RFC3339Nano)
	}
	text := bytes.TrimSpace(fmt.Append(nil, value))
	if value == nil || cell.Missing(text) && !column.hasCategory(string(text)) {
		return math.NaN(), "", nil
	}
	if v, ok = cell.Number(text, '.'); !ok {
		v, ok = cell.Time(text)
	}
	if !ok {
		return math.NaN(), norm.NFC.String(string(text)), nil
	}
	return grid.Round(v), "", nil
}
