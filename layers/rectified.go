package layers

import (
	"math"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/graph"
)

func init() { register(Rectified()) }

// Rectified units draw max(0, x + noise), where the noise has variance σ(x): Nair and Hinton's cheap
// stand-in for Stepped units. Their Mean is max(0, x), which the draws match only away from zero (at zero
// they average 0.28), so a model with these units has no likelihood.
func Rectified() Units {
	linear := Linear()
	return Units{
		Name: "relu",
		Mean: func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node { return b.ReLU(x) },
		Draw: func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node {
			return b.ReLU(b.Add(b.Mul(b.Normal(x), b.Sqrt(b.Sigmoid(x))), x))
		},
		LogPartition: func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node { return linear.Energy(b, b.ReLU(x), nil) },
		Energy:       linear.Energy,
		Start:        linear.Start,
		Rate:         0.001, Gain: math.Sqrt2, Approximate: true,
	}
}
