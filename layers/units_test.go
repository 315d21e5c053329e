package layers_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

const draws = 4000

func learnedGaussian(spreads ...float64) layers.Layer {
	layer := layers.LearnedGaussian().Of(len(spreads))
	tensors.Write(layer[0].Own[0], spreads)
	return layer
}

// exactLayers holds every type that has an exact energy, with an input for each unit.
var exactLayers = map[string]struct {
	layer layers.Layer
	input []float64
}{
	"bernoulli":        {kit.Binary(3), []float64{-1.5, 0, 2}},
	"softmax":          {layers.Softmax().Of(3), []float64{-1, 0.5, 1}},
	"linear":           {layers.Linear().Of(2), []float64{-1.5, 0.5}},
	"gaussian":         {layers.Gaussian(0.3).Of(2), []float64{-1.5, 0.5}},
	"learned-gaussian": {learnedGaussian(0, 3), []float64{-1.5, 0.5}},
	"stepped":          {layers.Stepped().Of(2), []float64{-0.5, 13}},
	"mixed": {
		slices.Concat(layers.Softmax().Of(2), layers.Gaussian(2).Of(1), kit.Binary(1), layers.Softmax().Of(3)),
		[]float64{1, 0, -0.5, 0.25, 0, 2, 1},
	},
}

func formulaAt(t *testing.T, formula func(*graph.Builder, *graph.Node) *graph.Node, input ...float64) []float64 {
	return kit.Flat(kit.Apply(t, kit.Matrix(input), formula))
}

func TestUnitsMatchEnumeration(t *testing.T) {
	for name, c := range exactLayers {
		t.Run(name, func(t *testing.T) {
			reference := exact.NewLayer(c.layer)
			want := reference.Given(c.input)
			kit.Close(t, "mean", formulaAt(t, c.layer.Mean, c.input...), want.Mean(), 1e-4)
			kit.Near(t, "log partition", formulaAt(t, c.layer.LogPartition, c.input...)[0], want.LogZ, 1e-4)
			kit.HasMoments(t, kit.Apply(t, kit.Repeated(draws, c.input...), c.layer.Draw), want)

			surprises := kit.Apply(t, kit.Matrix(want.States...), func(b *graph.Builder, states *graph.Node) *graph.Node {
				input := kit.Input(b, tensor.Float32, kit.Repeated(states.Shape()[0], c.input...))
				return c.layer.Surprise(b, states, input)
			})
			for i, state := range want.States {
				kit.Near(t, fmt.Sprint("surprise at ", state), float64(surprises.Values[i]), reference.Energy(state, c.input)+want.LogZ, 1e-3)
			}
		})
	}
}

func TestMeanIsTheDerivativeOfTheLogPartition(t *testing.T) {
	check := func(layer layers.Layer, input []float64) {
		b := kit.Builder()
		layer, x := layer.As(tensor.Float64), kit.Input(b, tensor.Float64, kit.Matrix(input))
		values := kit.Run(t, b, append(b.Grad(b.Mean(layer.LogPartition(b, x)), x), layer.Signal(b, layer.Mean(b, x))))
		kit.Close(t, layer.String(), values[0], values[1], 1e-9)
	}
	for _, c := range exactLayers {
		check(c.layer, c.input)
	}
	check(layers.Rectified().Of(2), []float64{-1, 2})
}

func TestSteppedEnergySumsOverTheCopies(t *testing.T) {
	layer := layers.Stepped().Of(1)
	reference, b := exact.NewLayer(layer), kit.Builder()
	energies := layer.Energy(b, kit.Input(b, tensor.Float64, kit.Matrix(reference.States...)), b.Input("none", tensor.Float64, 1))
	for count, got := range kit.Run(t, b, gorgonia.Nodes{energies})[0] {
		kit.Near(t, fmt.Sprint(count, " copies on"), got, reference.Energy([]float64{float64(count)}, []float64{0}), 1e-9)
	}
}

func TestRectifiedDrawsAreACutGaussian(t *testing.T) {
	for _, x := range []float64{-1, 0, 4} {
		// max(0, x + noise), on a fine grid of the noise.
		var want exact.Distribution
		for z := -6.0; z < 6; z += 0.01 {
			want.States = append(want.States, []float64{max(0, x+z/math.Sqrt(1+math.Exp(-x)))})
			want.P = append(want.P, 0.01*math.Exp(-z*z/2)/math.Sqrt(2*math.Pi))
		}
		kit.HasMoments(t, kit.Apply(t, kit.Repeated(draws, x), layers.Rectified().Of(1).Draw), want)
		if x == 0 {
			kit.Near(t, "the documented mean at zero", want.Mean()[0], 0.28, 0.005)
		}
	}
}

func TestStartingBiasesGiveTheMeansOfTheData(t *testing.T) {
	layer := slices.Concat(kit.Binary(1), layers.Softmax().Of(2), layers.Gaussian(3).Of(1), layers.LearnedGaussian().Of(1),
		layers.Linear().Of(1), layers.Rectified().Of(1), layers.Stepped().Of(1))
	means := []float64{0.2, 0.3, 0.7, -4, 1.5, 2, 0.5, 3}
	kit.Close(t, "means", formulaAt(t, layer.Mean, layer.Biases(means)...), means, 0.01)
}

func TestBinarizedDrawsOnlyBinaryUnits(t *testing.T) {
	layer := slices.Concat(layers.Linear().Of(1), kit.Binary(1))
	kit.Follows(t, kit.Apply(t, kit.Repeated(draws, 0.5, 0.25), layer.Binarized),
		exact.Distribution{States: [][]float64{{0.5, 0}, {0.5, 1}}, P: []float64{0.75, 0.25}})
}

func TestUnitsAreFoundByName(t *testing.T) {
	for _, name := range []string{"bernoulli", "gaussian", "learned-gaussian", "linear", "relu", "softmax", "stepped", "mine"} {
		if units := kit.Must(layers.UnitsNamed(name, layers.Units{Name: "mine"})); units.Name != name {
			t.Errorf("%q gave %v units", name, units)
		}
	}
	kit.Refused(t, kit.Says(`"mine"; there are bernoulli, gaussian`, kit.ErrorOf(layers.UnitsNamed("mine"))))
}
