// Units defines a new type of unit, and pre-trains an RBM with it until it can mend a damaged bar.
package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
)

// spins are −1 or 1, with P(s | x) ∝ eˢˣ. A formula may use stock ops as well as the builder's.
var spins = layers.Units{
	Name: "spin",
	Mean: func(b *graph.Builder, x *graph.Node, _ gorgonia.Nodes) *graph.Node {
		return b.Check(gorgonia.Tanh(x))
	},
	Draw: func(b *graph.Builder, x *graph.Node, _ gorgonia.Nodes) *graph.Node {
		up := b.Bernoulli(b.Sigmoid(b.Scale(x, 2)))
		return b.Shift(b.Scale(up, 2), -1)
	},
	LogPartition: func(b *graph.Builder, x *graph.Node, _ gorgonia.Nodes) *graph.Node {
		return b.Sub(b.Softplus(b.Scale(x, 2)), x) // log(eˣ + e⁻ˣ)
	},
	Rate: 0.05,
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	stack, err := pretrain.Greedy(context.Background(), datasets.Bars(1000, 1), []int{1}, pretrain.Settings{Hidden: spins, Epochs: 20})
	if err != nil {
		return err
	}
	damaged := datasets.Matrix{Columns: 6, Values: []float32{1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 1, 1}}
	mended, err := stack.Reconstruct(damaged)
	if err != nil {
		return err
	}
	fmt.Println(stack)
	for i := range damaged.Len() {
		fmt.Printf("%v → %.1f\n", damaged.Row(i), mended.Row(i))
	}
	for i, want := range []float64{1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1} {
		if got := float64(mended.Values[i]); math.Round(got) != want {
			return fmt.Errorf("the RBM did not learn the bars: pixel %d is %.2f, not %v", i, got, want)
		}
	}
	return nil
}
