package layers

import (
	"math"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/graph"
)

func init() { register(Softmax()) }

// Softmax units form a group in which exactly one is on: a class label, or a categorical column.
func Softmax() Units {
	return Units{
		Name:         "softmax",
		Mean:         func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node { return b.Softmax(x) },
		Draw:         func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node { return b.Categorical(b.Softmax(x)) },
		LogPartition: func(b *graph.Builder, x *Node, _ gorgonia.Nodes) *Node { return b.LogSumExp(x) },
		Start:        func(mean float64) (float64, []float64) { return math.Log(clipped(mean)), nil },
		Rate:         0.1, Levels: 2, OneHot: true,
	}
}
