// Package exact is the tests' reference: tiny RBMs and belief nets, worked out by listing every state in
// float64. It reads the parameters of package layers, and shares none of its formulas.
package exact

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

// A continuous unit is listed on a grid, in units of its σ. Sums over a Gaussian are then exact to rounding.
const gridStep, gridReach = 0.75, 10.5

// Layer is a layer's states, and what each contributes to the energy.
type Layer struct {
	States   [][]float64
	sigmas   []float64
	energies []func(value float64) float64
	logCell  float64 // of the volume that one state of the grid stands for
}

// NewLayer lists the states of a layer.
func NewLayer(layer layers.Layer) Layer {
	l := Layer{States: [][]float64{{}}}
	for _, group := range layer {
		if group.Units.Name == "softmax" {
			l.addSoftmax(group.Width)
			continue
		}
		for unit := range group.Width {
			switch group.Units.Name {
			case "bernoulli":
				l.addUnit(1, noEnergy, 0, 1, 2)
			case "stepped":
				l.addUnit(1, func(count float64) float64 { return steppedEnergies()[int(count)] }, 0, 1, copies+1)
			case "linear":
				l.addGaussian(1)
			case "gaussian":
				l.addGaussian(math.Exp(tensors.Read[float64](group.Own[0])[unit]))
			case "learned-gaussian":
				l.addGaussian(0.1 * (1 + math.Exp(tensors.Read[float64](group.Own[0])[unit])))
			default:
				panic("no exact form of " + group.Units.Name + " units")
			}
		}
	}
	return l
}

func noEnergy(float64) float64 { return 0 }

func (l *Layer) addSoftmax(width int) {
	options := make([][]float64, width)
	for on := range options {
		options[on] = make([]float64, width)
		options[on][on] = 1
		l.sigmas, l.energies = append(l.sigmas, 1), append(l.energies, noEnergy)
	}
	l.multiply(options)
}

func (l *Layer) addGaussian(sigma float64) {
	l.logCell += math.Log(gridStep * sigma)
	l.addUnit(sigma, func(v float64) float64 { return v * v / (2 * sigma * sigma) }, -gridReach*sigma, gridStep*sigma, 2*gridReach/gridStep+1)
}

func (l *Layer) addUnit(sigma float64, energy func(float64) float64, first, step float64, count int) {
	options := make([][]float64, count)
	for i := range options {
		options[i] = []float64{first + step*float64(i)}
	}
	l.sigmas, l.energies = append(l.sigmas, sigma), append(l.energies, energy)
	l.multiply(options)
}

func (l *Layer) multiply(options [][]float64) {
	var states [][]float64
	for _, state := range l.States {
		for _, option := range options {
			states = append(states, slices.Concat(state, option))
		}
	}
	l.States = states
}

const copies = 16

// steppedEnergies sums, for each count, over every pattern of a stepped unit's binary copies.
var steppedEnergies = sync.OnceValue(func() (energies [copies + 1]float64) {
	for pattern := range uint(1 << copies) {
		offsets := 0.0
		for n := range copies {
			offsets += float64(pattern>>n&1) * (float64(n) + 0.5)
		}
		energies[bits.OnesCount(pattern)] += math.Exp(-offsets)
	}
	for count, weight := range energies {
		energies[count] = -math.Log(weight)
	}
	return energies
})

// Signal is what the weights see of a state.
func (l Layer) Signal(state []float64) []float64 {
	return floats.DivTo(make([]float64, len(state)), state, l.sigmas)
}

// Energy is the energy of a state under an input.
func (l Layer) Energy(state, input []float64) (energy float64) {
	for i, value := range state {
		energy += l.energies[i](value) - value/l.sigmas[i]*input[i]
	}
	return energy
}

// Given is the distribution of the states under an input.
func (l Layer) Given(input []float64) Distribution {
	return l.boltzmann(func(state []float64) float64 { return l.Energy(state, input) })
}

func (l Layer) boltzmann(energy func(state []float64) float64) Distribution {
	d := Distribution{States: l.States, P: make([]float64, len(l.States))}
	for i, state := range l.States {
		d.P[i] = -energy(state)
	}
	logSum := floats.LogSumExp(d.P)
	for i, logWeight := range d.P {
		d.P[i] = math.Exp(logWeight - logSum)
	}
	d.LogZ = logSum + l.logCell
	return d
}
