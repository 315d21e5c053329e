package layers

import (
	"math"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/graph"
)

func init() { register(Bernoulli()) }

// Bernoulli units are on with probability σ(x). As visible units they take data from 0 to 1.
func Bernoulli() Units {
	return Units{
		Name:         "bernoulli",
		Mean:         func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node { return b.Sigmoid(x) },
		Draw:         func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node { return b.Bernoulli(b.Sigmoid(x)) },
		LogPartition: func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node { return b.Softplus(x) },
		Start: func(mean float64) (float64, []float64) {
			p := clipped(mean)
			return math.Log(p / (1 - p)), nil
		},
		Rate: 0.1, Gain: 4, Levels: 2,
	}
}

// clipped keeps the bias of a unit that is always off, or always on, finite.
func clipped(p float64) float64 { return min(max(p, 0.001), 0.999) }
