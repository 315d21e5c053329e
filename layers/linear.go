package layers

import (
	"math"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/graph"
)

func init() { register(Linear()) }

// Linear units are x plus noise of unit variance: an autoencoder's code, or a regressor's output.
func Linear() Units {
	halfSquare := func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node { return b.Scale(b.Mul(x, x), 0.5) }
	return Units{
		Name: "linear",
		Mean: func(_ *graph.Builder, x *Node, _ gorgonia.Nodes) *Node { return x },
		Draw: func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node { return b.Add(b.Normal(x), x) },
		LogPartition: func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node {
			return b.Shift(halfSquare(b, x, nil), math.Log(2*math.Pi)/2)
		},
		Energy: halfSquare,
		Start:  func(mean float64) (float64, []float64) { return mean, nil },
		Rate:   0.001,
	}
}
