package layers_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
)

func ExampleUnits_Of() {
	visible := slices.Concat(layers.Gaussian(1).Of(4), layers.Softmax().Of(3))
	rbm, err := layers.NewRBM(visible, layers.Rectified().Of(16), 0.01, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rbm)
	// Output: 4 gaussian + 3 softmax ↔ 16 relu
}

// A spin is −1 or 1. Its log partition is log(eˣ + e⁻ˣ), whose derivative is tanh x.
func ExampleUnits() {
	up := func(b *graph.Builder, x *layers.Node) *layers.Node { return b.Sigmoid(b.Scale(x, 2)) }
	sign := func(b *graph.Builder, p *layers.Node) *layers.Node { return b.Shift(b.Scale(p, 2), -1) }
	spin := layers.Units{
		Name: "spin", Rate: 0.02,
		Mean: func(b *graph.Builder, x *layers.Node, _ gorgonia.Nodes) *layers.Node { return sign(b, up(b, x)) },
		Draw: func(b *graph.Builder, x *layers.Node, _ gorgonia.Nodes) *layers.Node {
			return sign(b, b.Bernoulli(up(b, x)))
		},
		LogPartition: func(b *graph.Builder, x *layers.Node, _ gorgonia.Nodes) *layers.Node {
			return b.Sub(b.Softplus(b.Scale(x, 2)), x)
		},
	}
	stack, err := pretrain.Greedy(context.Background(), datasets.Bars(400, 1), []int{4}, pretrain.Settings{Hidden: spin})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stack)
	// Output: 6 bernoulli ↔ 4 spin
}
