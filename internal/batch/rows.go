package batch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/guard"
	"github.com/dbn/dbn/internal/kernel"
)

// ErrEmpty is wrapped by the error for data with no rows or no columns.
var ErrEmpty = errors.New("the data is empty")

// HasRows fails on data that is nil or empty.
func HasRows(data datasets.Rows) error {
	if set, ok := data.(*datasets.Set); data == nil || ok && (set == nil || set.Rows == nil) {
		return errors.New("the data is nil")
	}
	if m, ok := data.(datasets.Matrix); ok && m.Columns > 0 && len(m.Values)%m.Columns != 0 {
		return fmt.Errorf("the matrix has %d values, which do not fill rows of %d columns", len(m.Values), m.Columns)
	}
	return guard.Call("reading the data", func() error {
		if data.Len() < 1 || data.Width() < 1 {
			return fmt.Errorf("%w: %d rows of %d values", ErrEmpty, data.Len(), data.Width())
		}
		return nil
	})
}

// Check fails on data that is empty, or holds a NaN or an infinity.
func Check(data datasets.Rows) error {
	if err := HasRows(data); err != nil {
		return err
	}
	return checkFinite(data, 0, data.Len())
}

func checkFinite(data datasets.Rows, first, end int) error {
	var (
		lock     sync.Mutex
		bad      error
		firstBad = end
	)
	err := inParallel(end-first, data.Width(), func(from, to int) {
		row := make([]float32, data.Width())
		for i := first + from; i < first+to; i++ {
			if data.Read(row, i); kernel.Finite(row) {
				continue
			}
			column := slices.IndexFunc(row, func(x float32) bool { return math.IsNaN(float64(x - x)) })
			if column < 0 { // only their sum was too large
				continue
			}
			lock.Lock()
			if i < firstBad {
				firstBad, bad = i, fmt.Errorf("row %d, column %d of the data (counting from 0) is %v; fill or drop it", i, column, row[column])
			}
			lock.Unlock()
			return
		}
	})
	return cmp.Or(err, bad)
}

// Collect is datasets.Collect for rows that may be nil, or a user's own.
func Collect(data datasets.Rows) (datasets.Matrix, error) {
	if err := HasRows(data); err != nil {
		return datasets.Matrix{}, err
	}
	m := datasets.NewMatrix(data.Len(), data.Width())
	return m, inParallel(m.Len(), m.Columns, func(from, to int) {
		for i := from; i < to; i++ {
			data.Read(m.Row(i), i)
		}
	})
}

// Sample views at most the given number of rows, spread evenly over the data.
func Sample(data datasets.Rows, most int) datasets.Rows {
	if data.Len() <= most {
		return data
	}
	return Generated{most, data.Width(), func(dst []float32, row int) {
		// The offset within each stretch varies, so that rows in a repeating order are not all of one kind.
		from, to := row*data.Len()/most, (row+1)*data.Len()/most
		data.Read(dst, from+int(uint64(kernel.Key(0).Split(uint64(row)))%uint64(to-from)))
	}}
}

// Repeat views the data over and over, up to the given number of rows.
func Repeat(data datasets.Rows, rows int) datasets.Rows {
	return Generated{rows, data.Width(), func(dst []float32, row int) { data.Read(dst, row%data.Len()) }}
}

// Generated is rows that a function fills.
type Generated struct {
	Rows, Columns int
	Fill          func(dst []float32, row int)
}

// Len is the number of rows.
func (g Generated) Len() int { return g.Rows }

// Width is the number of columns.
func (g Generated) Width() int { return g.Columns }

// Read fills one row.
func (g Generated) Read(dst []float32, row int) { g.Fill(dst, row) }

// OneHot has a row for each label: zeros, but for the label's weight in its column. nil weights are ones.
func OneHot(labels []int, classes int, weights []float64) Generated {
	return Generated{len(labels), classes, func(dst []float32, row int) {
		clear(dst)
		if label := labels[row]; label != datasets.Unlabelled {
			if dst[label] = 1; weights != nil {
				dst[label] = float32(weights[label])
			}
		}
	}}
}

// Classified returns the labelled rows of a set, and fails if its labels do not fit it.
func Classified(set *datasets.Set) (*datasets.Set, error) {
	if err := HasRows(set); err != nil {
		return nil, err
	}
	if len(set.Labels) != set.Len() {
		return nil, fmt.Errorf("the data has %d rows but %d labels", set.Len(), len(set.Labels))
	}
	if len(set.Classes) < 2 {
		return nil, fmt.Errorf("the set's Classes names %d classes; there must be at least two", len(set.Classes))
	}
	for row, label := range set.Labels {
		if label < datasets.Unlabelled || label >= len(set.Classes) {
			return nil, fmt.Errorf("row %d has label %d, but the classes run from 0 to %d", row, label, len(set.Classes)-1)
		}
	}
	if set = set.Labelled(); set.Len() == 0 {
		return nil, errors.New("no row has a label")
	}
	return set, nil
}

// Labels returns the labelled rows of a set, and their one-hot labels for a group of label units.
func Labels(set *datasets.Set, units int) (*datasets.Set, datasets.Rows, error) {
	set, err := Classified(set)
	if err != nil {
		return nil, nil, err
	}
	if len(set.Classes) != units {
		return nil, nil, fmt.Errorf("the data names %d classes, but there are %d label units", len(set.Classes), units)
	}
	return set, OneHot(set.Labels, units, nil), nil
}
