package datasets

import (
	"math"
	"slices"

	"github.com/dbn/dbn/datasets/internal/grid"
)

// profile sums up one column of the training rows.
type profile struct {
	numbers, words int        // how many cells of each
	firstWord      *grid.Word // the first that spells no number
	least, most    float64
	fractions      bool
}

func (p *profile) add(v float64) {
	if p.numbers == 0 || v < p.least {
		p.least = v
	}
	if p.numbers == 0 || v > p.most {
		p.most = v
	}
	p.numbers++
	p.fractions = p.fractions || v != math.Trunc(v)
}

// profiles looks at every cell once. Of a sparse table, it counts the stored ones as density.
func (t *Table) profiles() (profiles []profile, density float64) {
	profiles, density = make([]profile, len(t.grid.Columns)), 1
	done := 0 // columns that their storage sums up faster
	switch body := t.grid.Body.(type) {
	case grid.Sparse:
		done, density = body.Width(), t.profileSparse(profiles[:body.Width()], body)
	case grid.Bytes:
		done = body.Width()
		t.profileBytes(profiles[:done], body)
	}
	for i := range t.Len() {
		row := t.row(i)
		for column := done; column < len(profiles); column++ {
			p := &profiles[column]
			if v := row.Number(column); !math.IsNaN(v) {
				p.add(v)
			} else if word := row.Word(column); word != nil {
				if p.words++; p.firstWord == nil {
					p.firstWord = word
				}
			}
		}
	}
	return profiles, density
}

func (t *Table) profileSparse(profiles []profile, body grid.Sparse) (density float64) {
	for row := range t.Len() {
		body.Each(t.gridRow(row), func(column int, v float32) { profiles[column].add(float64(v)) })
	}
	stored := 0
	for column := range profiles {
		p := &profiles[column]
		if stored += p.numbers; p.numbers < t.Len() {
			p.add(0)
		}
		p.numbers = t.Len()
	}
	return float64(stored) / float64(t.Len()) / float64(len(profiles))
}

func (t *Table) profileBytes(profiles []profile, body grid.Bytes) {
	least, most := slices.Repeat([]byte{255}, len(profiles)), make([]byte, len(profiles))
	for row := range t.Len() {
		for column, b := range body.Row(t.gridRow(row)) {
			least[column], most[column] = min(least[column], b), max(most[column], b)
		}
	}
	for column := range profiles {
		profiles[column] = profile{numbers: t.Len(), least: float64(least[column]), most: float64(most[column])}
	}
}

// sample returns the sorted numbers of a column in rows spread over the table: all of a small one.
func (t *Table) sample(column int) []float64 {
	const cells, fewest, most = 1 << 20, 100, 10_000
	size := min(t.Len(), max(fewest, min(most, cells/len(t.grid.Columns))))
	values := make([]float64, 0, size)
	for i := range size {
		// The offset within each stretch varies, so as not to fall in step with a cycle in the rows.
		start, end := stretch(i, size, t.Len()), stretch(i+1, size, t.Len())
		row := t.row(start + i*7919%(end-start))
		if v := row.Number(column); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	slices.Sort(values)
	return values
}

// distinctNumbers counts the different numbers in a column's sample.
func (t *Table) distinctNumbers(column int) int { return len(slices.Compact(t.sample(column))) }

// stretch is where the i-th of n equal stretches of some rows starts.
func stretch(i, n, rows int) int { return int(int64(i) * int64(rows) / int64(n)) }

// moments is a running mean and spread of the values between two fences. It sums differences from
// a typical value, so that timestamps keep their precision.
type moments struct {
	typical, low, high float64
	n, sum, squares    float64
	below, above       float64 // the extreme differences
}

func (m *moments) add(v float64) {
	if m.low <= v && v <= m.high {
		d := v - m.typical
		m.n++
		m.sum += d
		m.below, m.above = min(m.below, d), max(m.above, d)
		m.squares += float64(d * d) // the conversion forbids fusing, which only some processors do
	}
}

func (m *moments) meanAndSpread() (mean, spread float64) {
	n := max(m.n, 1)
	shift := m.sum / n
	return m.typical + shift, math.Sqrt(max(m.squares/n-float64(shift*shift), 0))
}

// farthestFrom is the greatest distance of a value from a point.
func (m *moments) farthestFrom(point float64) float64 {
	return max(m.typical+m.above-point, point-m.typical-m.below)
}

// newMoments takes a sorted sample. If robust, it fences out a stray value or two at each end that
// lie further from the rest than three times their range. More than that are a real tail.
func newMoments(sample []float64, robust bool) moments {
	m := moments{typical: median(sample), low: math.Inf(-1), high: math.Inf(1)}
	if n := len(sample); robust && n >= 8 {
		strays := min((n+19)/20, 2)
		if low, high := sample[strays], sample[n-1-strays]; low < high {
			reach := float64(3 * (high - low))
			m.low, m.high = low-reach, high+reach
		}
	}
	return m
}

// median is the middle of sorted values, or 0 if there are none.
func median(sorted []float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[len(sorted)/2]
}
