package datasets

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dbn/dbn/datasets/internal/cell"
)

// Decode turns encoded rows into records in the user's units, with the likeliest name in each
// category column. Their header is Names(RoleNumber, RoleCategory). NaN becomes an empty cell.
func (s *Schema) Decode(rows Rows) ([][]string, error) {
	if err := checkWidth(rows, s.Width(), "feature"); err != nil {
		return nil, err
	}
	columns, numbers := s.having(RoleNumber, RoleCategory), len(s.having(RoleNumber))
	records := make([][]string, 0, rows.Len())
	eachRow(rows, func(features []float32) {
		record := make([]string, len(columns))
		values, groups := features[:numbers], features[numbers:]
		for i, column := range columns {
			if column.Role == RoleNumber {
				record[i], values = column.decodeNumber(values[0]), values[1:]
			} else {
				record[i], groups = column.decodeCategory(groups), groups[column.width():]
			}
		}
		records = append(records, record)
	})
	return records, nil
}

// Unscale returns encoded rows with each number in the user's units. One-hot groups stay as they are.
func (s *Schema) Unscale(rows Rows) (Matrix, error) {
	if err := checkWidth(rows, s.Width(), "feature"); err != nil {
		return Matrix{}, err
	}
	return unscale(rows, s.having(RoleNumber)), nil
}

// UnscaleTargets returns encoded targets, or a regressor's outputs, in the user's units.
func (s *Schema) UnscaleTargets(targets Rows) (Matrix, error) {
	columns := s.having(RoleTarget)
	if err := checkWidth(targets, len(columns), "target"); err != nil {
		return Matrix{}, err
	}
	return unscale(targets, columns), nil
}

func unscale(rows Rows, columns []*Column) Matrix {
	m := Collect(rows)
	for r := range m.Len() {
		values := m.Row(r)
		for i, column := range columns {
			values[i] = float32(column.unscale(values[i]))
		}
	}
	return m
}

// decodeNumber writes only the digits that float32 can vouch for, so that 39.1 comes back as 39.1.
func (c *Column) decodeNumber(feature float32) string {
	v := c.unscale(feature)
	switch {
	case !finite(v):
		return ""
	case c.Time:
		return cell.FormatTime(v)
	}
	noise := max(math.Abs(float64(feature))*c.Scale, min(math.Abs(v), 1<<20), math.Abs(c.Offset)*1e-9) / (1 << 23)
	for digits := 0; ; digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits, 64), 64) // its own output always parses
		if math.Abs(v) <= noise {
			short = 0
		}
		if math.Abs(short-v) <= noise {
			return formatNumber(short, 64)
		}
	}
}

// decodeCategory never picks the pool, which has no name.
func (c *Column) decodeCategory(group []float32) string {
	named := group[:len(c.Categories)]
	switch best := slices.Max(named); {
	case isNaN(best):
		return ""
	case best == named[c.Commonest]:
		return c.Categories[c.Commonest]
	default:
		return c.Categories[slices.Index(named, best)]
	}
}

func checkWidth(rows Rows, want int, noun string) error {
	if rows.Width() != want {
		return fmt.Errorf("the rows have %s, but the schema has %s", count(rows.Width(), "value"), count(want, noun))
	}
	return nil
}
