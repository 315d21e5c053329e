package generate_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/generate"
	"github.com/dbn/dbn/pretrain"
)

func ExampleSamples() {
	ctx := context.Background()
	stack, err := pretrain.Greedy(ctx, datasets.Bars(400, 1), []int{8, 8}, pretrain.Settings{Labels: true, Epochs: 20, Batch: 20})
	if err != nil {
		log.Fatal(err)
	}
	rows, err := generate.Samples(ctx, stack, 100, generate.Settings{Steps: 200, Labels: []int{1}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", datasets.Means(rows))
	// Output: [0 0 0 1 1 1]
}

func ExampleComplete() {
	ctx := context.Background()
	stack, err := pretrain.Greedy(ctx, datasets.Bars(400, 1), []int{8}, pretrain.Settings{Persistent: true, Epochs: 30, Batch: 20})
	if err != nil {
		log.Fatal(err)
	}
	gap := float32(math.NaN())
	rows := datasets.Matrix{Values: []float32{1, 1, gap, 0, gap, 0}, Columns: 6}
	filled, err := generate.Complete(ctx, stack, rows, generate.CompleteSettings{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", filled.Row(0))
	// Output: [1 1 1 0 0 0]
}
