package exact

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/tensors"
)

// Distribution gives a probability to each of some states. A state may be listed more than once.
type Distribution struct {
	States [][]float64
	P      []float64
	LogZ   float64 // what normalised it, if it came from an energy
}

// Empirical gives each row the same probability.
func Empirical(rows datasets.Rows) (d Distribution) {
	m := datasets.Collect(rows)
	for i := range m.Len() {
		d.States, d.P = append(d.States, tensors.Converted[float64](m.Row(i))), append(d.P, 1/float64(m.Len()))
	}
	return d
}

// Expect is the expectation of a vector.
func (d Distribution) Expect(f func(state []float64) []float64) (sum []float64) {
	for i, state := range d.States {
		value := f(state)
		if i == 0 {
			sum = make([]float64, len(value))
		}
		floats.AddScaled(sum, d.P[i], value)
	}
	return sum
}

// Average is the expectation of a number.
func (d Distribution) Average(f func(state []float64) float64) float64 {
	return d.Expect(func(state []float64) []float64 { return []float64{f(state)} })[0]
}

// Mean is each unit's expected value.
func (d Distribution) Mean() []float64 { return d.Expect(slices.Clone) }

// Variance is the variance of one unit.
func (d Distribution) Variance(unit int) float64 {
	mean := d.Mean()[unit]
	return d.Average(func(state []float64) float64 { return (state[unit] - mean) * (state[unit] - mean) })
}

// Of is the probability of a state.
func (d Distribution) Of(state []float64) (p float64) {
	for i, listed := range d.States {
		if slices.Equal(listed, state) {
			p += d.P[i]
		}
	}
	return p
}

// Where conditions on the values of a pattern that are not NaN.
func (d Distribution) Where(pattern ...float64) (posterior Distribution) {
	for i, state := range d.States {
		if slices.EqualFunc(state, pattern, func(x, known float64) bool { return x == known || math.IsNaN(known) }) {
			posterior.States, posterior.P = append(posterior.States, state), append(posterior.P, d.P[i])
		}
	}
	floats.Scale(1/floats.Sum(posterior.P), posterior.P)
	return posterior
}

// First sums out all but the first units.
func (d Distribution) First(units int) (marginal Distribution) {
	for _, state := range d.States {
		marginal.States = append(marginal.States, state[:units])
	}
	marginal.P = d.P
	return marginal
}

// Then is the distribution after a random step, whose outcomes are always listed in the same order.
func (d Distribution) Then(step func(state []float64) Distribution) Distribution {
	return Distribution{States: step(d.States[0]).States, P: d.Expect(func(state []float64) []float64 { return step(state).P })}
}

// Draw returns independent samples.
func (d Distribution) Draw(rows int, seed uint64) datasets.Matrix {
	m, random := datasets.NewMatrix(rows, len(d.States[0])), rand.New(rand.NewPCG(seed, 1))
	cumulative := floats.CumSum(make([]float64, len(d.P)), d.P)
	for i := range rows {
		chosen, _ := slices.BinarySearch(cumulative[:len(d.P)-1], random.Float64())
		copy(m.Row(i), tensors.Converted[float32](d.States[chosen]))
	}
	return m
}
