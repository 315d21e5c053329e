package pretrain_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
)

func ExampleGreedy() {
	ctx, data := context.Background(), datasets.Bars(400, 1)
	stack, err := pretrain.Greedy(ctx, data, []int{8, 4}, pretrain.Settings{
		Epochs: 20, Batch: 20,
		ForLayer: func(layer int, s *pretrain.Settings) { s.Persistent = layer == 2 },
	})
	if err != nil {
		log.Fatal(err)
	}
	codes, err := stack.Transform(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stack)
	fmt.Println(codes)
	// Output:
	// 6 bernoulli ↔ 8 bernoulli
	// 8 bernoulli ↔ 4 bernoulli
	// 400 × 4 matrix
}

func ExampleNewCD() {
	rbm, err := layers.NewRBM(layers.Bernoulli().Of(2), layers.Bernoulli().Of(1), 0, 1)
	if err != nil {
		log.Fatal(err)
	}
	b := graph.NewBuilder(gorgonia.NewGraph(), &graph.Random{Seed: 1})
	data := b.Constant("data", tensor.Float32, []float64{1, 0})
	cd := pretrain.NewCD(rbm.Nodes(b), data, pretrain.Chain{MeanField: true})
	if b.Err() != nil {
		log.Fatal(b.Err())
	}
	program, err := graph.Compile(gorgonia.Nodes{cd.Weights}, cd.Updates(&graph.SGD{Rate: 0.1})...)
	if err != nil {
		log.Fatal(err)
	}
	if err := program.Run(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(program.Float64s(cd.Weights), rbm.Weights.Data())
	// Output: [0.25 -0.25] [0.025 -0.025]
}

func ExampleGraph() {
	rbm, err := layers.NewRBM(layers.Bernoulli().Of(6), layers.Bernoulli().Of(4), 0.01, 1)
	if err != nil {
		log.Fatal(err)
	}
	cd, err := pretrain.Graph(rbm, pretrain.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	dot := cd.Graph().ToDot() // for Graphviz
	fmt.Println(cd.Weights.Name(), cd.Weights.Shape(), strings.Contains(dot, "bernoulli"))
	// Output: ΔW (6, 4) true
}
