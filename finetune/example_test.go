package finetune_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
)

func ExampleClassifier() {
	ctx, data := context.Background(), datasets.Bars(400, 1)
	stack, err := pretrain.Greedy(ctx, data, []int{8}, pretrain.Settings{Batch: 20})
	if err != nil {
		log.Fatal(err)
	}
	training, held := data.Split(0.1, 1)
	net, err := finetune.Classifier(ctx, stack, training, finetune.Settings{Rate: 0.05, Dropout: 0.1, Validation: held})
	if err != nil {
		log.Fatal(err)
	}
	p, err := net.Predict(datasets.Matrix{Values: []float32{0, 0, 0, 1, 1, 1}, Columns: 6})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(net)
	fmt.Println(data.Classes[slices.Index(p.Row(0), slices.Max(p.Row(0)))])
	// Output:
	// 6 bernoulli → 8 bernoulli
	// 8 bernoulli → 2 softmax
	// right
}

// A head of one's own: the squared error of class probabilities.
func ExampleBackprop() {
	layer, err := layers.NewDense(layers.Bernoulli().Of(6), layers.Softmax().Of(2), 1)
	if err != nil {
		log.Fatal(err)
	}
	ctx, net, data := context.Background(), layers.Net{layer}, datasets.Bars(400, 1)
	err = finetune.Backprop(ctx, net, finetune.Head{
		Targets: finetune.Labels(nil),
		Loss: func(b *graph.Builder, pass finetune.Pass) *graph.Node {
			miss := b.Sub(pass.Forward(pass.Inputs), pass.Targets)
			return b.RowSums(b.Check(gorgonia.Square(miss)))
		},
	}, data, finetune.Settings{Epochs: 20, Batch: 50, Rate: 0.1})
	if err != nil {
		log.Fatal(err)
	}
	p, err := net.Predict(datasets.Matrix{Values: []float32{1, 1, 1, 0, 0, 0}, Columns: 6})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", p.Row(0))
	// Output: [1.0 0.0]
}

func ExampleUpDown() {
	ctx, data := context.Background(), datasets.Bars(400, 1)
	stack, err := pretrain.Greedy(ctx, data, []int{8, 8}, pretrain.Settings{Labels: true, Epochs: 10, Batch: 20})
	if err != nil {
		log.Fatal(err)
	}
	tuned, err := finetune.UpDown(ctx, stack, data, finetune.UpDownSettings{Epochs: 6, GibbsSteps: []int{3, 6, 10}})
	if err != nil {
		log.Fatal(err)
	}
	p, err := tuned.Predict(datasets.Matrix{Values: []float32{1, 1, 1, 0, 0, 0}, Columns: 6})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", p.Row(0))
	// Output: [1 0]
}
