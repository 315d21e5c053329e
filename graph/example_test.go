package graph_test

import (
	"fmt"
	"log"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
)

// A builder's nodes mix with stock ones, and run on a stock machine.
func ExampleBuilder() {
	g := gorgonia.NewGraph()
	b := graph.NewBuilder(g, nil)
	x := b.Constant("x", tensor.Float64, []float64{-1, 0, 1})
	cost := b.Mean(b.Softplus(b.Check(gorgonia.Square(x))))
	gradients := b.Grad(cost, x)
	if err := b.Err(); err != nil {
		log.Fatal(err)
	}

	if err := gorgonia.NewTapeMachine(g).RunAll(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", gradients[0].Value().Data())
	// Output: [-0.487 0.000 0.487]
}

// Each run of this program is one step of fitting y = 2x + 1.
func ExampleCompile() {
	b := graph.NewBuilder(gorgonia.NewGraph(), nil)
	x := b.Parameter("x", tensor.New(tensor.WithShape(3, 1), tensor.WithBacking([]float32{0, 1, 2})))
	y := b.Parameter("y", tensor.New(tensor.WithShape(3, 1), tensor.WithBacking([]float32{1, 3, 5})))
	slope, intercept := b.Input("slope", tensor.Float32, 1, 1), b.Input("intercept", tensor.Float32, 1)

	miss := b.Sub(b.Affine(x, slope, intercept), y)
	cost := b.Mean(b.Mul(miss, miss))
	updates := b.Minimize(&graph.SGD{Rate: 0.1, Momentum: 0.5}, cost, slope, intercept)
	if err := b.Err(); err != nil {
		log.Fatal(err)
	}

	program, err := graph.Compile(gorgonia.Nodes{slope, intercept}, updates...)
	if err != nil {
		log.Fatal(err)
	}
	for range 100 {
		if err := program.Run(); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%.2f %.2f\n", program.Float64s(slope), program.Float64s(intercept))
	// Output: [2.00] [1.00]
}

// Setting Step back repeats a draw.
func ExampleRandom() {
	random := &graph.Random{Seed: 1}
	b := graph.NewBuilder(gorgonia.NewGraph(), random)
	coins := b.Bernoulli(b.Shift(b.Input("zeros", tensor.Float32, 8), 0.5))
	program, err := graph.Compile(gorgonia.Nodes{coins})
	if err != nil {
		log.Fatal(err)
	}
	for _, random.Step = range []uint64{0, 1, 0} {
		if err := program.Run(); err != nil {
			log.Fatal(err)
		}
		fmt.Println(program.Float64s(coins))
	}
	// Output:
	// [0 1 1 0 0 0 1 0]
	// [0 1 1 0 1 0 0 1]
	// [0 1 1 0 0 0 1 0]
}

func ExampleEngine() {
	g := gorgonia.NewGraph()
	ones := gorgonia.NewMatrix(g, tensor.Float32, gorgonia.WithShape(2, 2), gorgonia.WithInit(gorgonia.Ones()))
	square := gorgonia.Must(gorgonia.Mul(ones, ones))

	machine := gorgonia.NewTapeMachine(g, gorgonia.WithEngine(graph.Engine{}))
	if err := machine.RunAll(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(square.Value().Data())
	// Output: [2 2 2 2]
}

// An exporter walks down from the output, until it meets a node that cannot be described.
func ExampleDescribe() {
	b := graph.NewBuilder(gorgonia.NewGraph(), nil)
	x, w, c := b.Input("x", tensor.Float32, 1, 4), b.Input("w", tensor.Float32, 4, 3), b.Input("c", tensor.Float32, 3)

	var walk func(n *graph.Node, indent string)
	walk = func(n *graph.Node, indent string) {
		operation, ok := graph.Describe(n)
		if !ok {
			fmt.Println(indent + n.Name())
			return
		}
		fmt.Println(indent + operation.Kind)
		for _, operand := range operation.Operands {
			walk(operand, indent+"  ")
		}
	}
	walk(b.Sigmoid(b.Affine(x, w, c)), "")
	// Output:
	// sigmoid
	//   add
	//     product
	//       x
	//       w
	//     c
}
