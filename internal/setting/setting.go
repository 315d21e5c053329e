// Package setting fills in defaults and checks ranges, in one way for every Settings struct.
package setting

import (
	"fmt"
	"math"
)

// zero is train.Zero.
const zero = -1

// Range is the values that a setting may take.
type Range struct {
	words string
	holds func(x float64) bool
}

// The ranges in use. None holds NaN or an infinity.
var (
	Positive    = Range{"above 0", func(x float64) bool { return x > 0 && x <= math.MaxFloat32 }}
	NotNegative = Range{"at least 0", func(x float64) bool { return x >= 0 && x <= math.MaxFloat32 }}
	Share       = Range{"at least 0 and below 1", func(x float64) bool { return x >= 0 && x < 1 }}
	Several     = Range{"at least 2", func(x float64) bool { return x >= 2 && x <= math.MaxFloat32 }}
	Steps       = Range{"from 1 to 1000", func(x float64) bool { return x >= 1 && x <= 1000 }} // each is nodes of a graph
)

// Check fails if a value is out of range.
func (r Range) Check(name string, value float64) error {
	if !r.holds(value) {
		return fmt.Errorf("%s is %v; it must be %s", name, value, r.words)
	}
	return nil
}

// Resolve replaces 0 by the default and train.Zero by 0, and checks the result.
func Resolve[T int | float64](name string, value *T, standard T, allowed Range) error {
	switch {
	case *value == 0:
		*value = standard
	case *value == zero && allowed.holds(0):
		*value = 0
	}
	return allowed.Check(name, float64(*value))
}
