package layers_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

// These are facts that the literature works out by hand.

func TestTheAggregatedPosteriorIsNotFactorial(t *testing.T) {
	rbm, odds := kit.Must(layers.NewRBM(kit.Binary(2), kit.Binary(4), 0, 0)), math.Log(9)
	tensors.Write(rbm.Weights, []float64{odds, odds, -odds, -odds, -odds, -odds, odds, odds})
	probability := func(data datasets.Rows) float64 {
		surprises := kit.Apply(t, data, func(b *graph.Builder, v *graph.Node) *graph.Node {
			state := kit.Input(b, tensor.Float32, kit.Repeated(data.Len(), 1, 1, 0, 0))
			return rbm.Hidden.Surprise(b, state, rbm.Nodes(b).HiddenInput(v))
		})
		return exact.Empirical(surprises).Average(func(s []float64) float64 { return math.Exp(-s[0]) })
	}
	kit.Near(t, "the mixture of two posteriors", probability(kit.Matrix([]float64{1, 0}, []float64{0, 1})), 0.3281, 1e-5)
	kit.Near(t, "a factorial model with its means", probability(kit.Repeated(1, 0.5, 0.5)), 0.0625, 1e-5)
}

func TestSteppedSigmoidsAreCloseToSoftplus(t *testing.T) {
	for x := -6.0; x <= 10; x += 0.5 {
		kit.Near(t, fmt.Sprint("at ", x), formulaAt(t, layers.Stepped().Of(1).Mean, x)[0], math.Log1p(math.Exp(x)), 0.011)
	}
}

func TestARectifiedLayerIsScaleEquivariantButNotAdditive(t *testing.T) {
	stack := layers.Stack{kit.Must(layers.NewRBM(layers.Linear().Of(2), layers.Rectified().Of(8), 1, 1))}
	f := func(x ...float64) []float64 { return kit.Flat(kit.Must(stack.Transform(kit.Matrix(x)))) }
	kit.Close(t, "f(3x)", f(3, -6), floats.ScaleTo(make([]float64, 8), 3, f(1, -2)), 1e-5)
	kit.Below(t, "f(x − x) against f(x) + f(−x)", floats.Sum(f(0, 0))+1, floats.Sum(f(1, -2))+floats.Sum(f(-1, 2)))
}

func TestASmallSigmaSaturatesBinaryUnitsButNotRectifiedOnes(t *testing.T) {
	// The share of the active units that still answer when the data doubles.
	answering := func(sigma float64, hidden layers.Units) float64 {
		stack := layers.Stack{kit.Must(layers.NewRBM(layers.Gaussian(sigma).Of(2), hidden.Of(200), 1, 1))}
		h := kit.Must(stack.Transform(kit.Matrix([]float64{1, -0.5}, []float64{2, -1})))
		active, moved := 0.0, 0.0
		for unit, before := range h.Row(0) {
			if before > 0.5 {
				if active++; h.Row(1)[unit]-before > 0.01 {
					moved++
				}
			}
		}
		return moved / active
	}
	kit.Below(t, "binary units, σ = 1", 0.8, answering(1, layers.Bernoulli()))
	kit.Below(t, "binary units, σ = 0.01", answering(0.01, layers.Bernoulli()), 0.1)
	kit.Near(t, "rectified units, σ = 0.01", answering(0.01, layers.Rectified()), 1, 0)
}
