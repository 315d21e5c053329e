package layers

import (
	"math"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/graph"
)

func init() { register(Gaussian(1), LearnedGaussian()) }

// Gaussian units follow N(σx, σ²) with a fixed σ, and the weights see them over σ. They take real values,
// best standardised, with σ = 1.
func Gaussian(sigma float64) Units {
	units := gaussian(sigma, math.Log(sigma), func(_ *graph.Builder, own *Node) *Node { return own })
	units.Name, units.Own = "gaussian", []string{"log_sigma"}
	return units
}

// LearnedGaussian units are Gaussian ones that each learn their own σ, starting from 1. It stays above 0.1,
// since that of a constant column would otherwise shrink until training diverged.
func LearnedGaussian() Units {
	const leastSigma = 0.1
	units := gaussian(1, math.Log(1/leastSigma-1), func(b *graph.Builder, own *Node) *Node {
		return b.Shift(b.Softplus(own), math.Log(leastSigma))
	})
	units.Name, units.Own, units.LearnOwn = "learned-gaussian", []string{"spread"}, true
	return units
}

// gaussian is a linear unit, scaled by σ.
func gaussian(firstSigma, firstOwn float64, logSigma func(b *graph.Builder, own *Node) *Node) Units {
	linear := Linear()
	sigma := func(b *graph.Builder, own gorgonia.Nodes) *Node { return b.Exp(logSigma(b, own[0])) }
	signal := func(b *graph.Builder, v *Node, own gorgonia.Nodes) *Node { return b.Div(v, sigma(b, own)) }
	return Units{
		Mean: func(b *graph.Builder, x *Node, own gorgonia.Nodes) *Node { return b.Mul(x, sigma(b, own)) },
		Draw: func(b *graph.Builder, x *Node, own gorgonia.Nodes) *Node {
			return b.Mul(linear.Draw(b, x, nil), sigma(b, own))
		},
		LogPartition: func(b *graph.Builder, x *Node, own gorgonia.Nodes) *Node {
			return b.Add(linear.LogPartition(b, x, nil), logSigma(b, own[0]))
		},
		Energy: func(b *graph.Builder, v *Node, own gorgonia.Nodes) *Node {
			return linear.Energy(b, signal(b, v, own), nil)
		},
		Signal: signal,
		Start:  func(mean float64) (float64, []float64) { return mean / firstSigma, []float64{firstOwn} },
		Rate:   linear.Rate * min(1, firstSigma),
	}
}
