// Command quality measures, on MNIST's test rows, the figures of docs/results.md that no dbn command prints.
//
//	go run ./bench/quality completion MODEL
//	go run ./bench/quality classes GENERATOR CLASSIFIER
//	go run ./bench/quality inversion
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/evaluate"
	"github.com/dbn/dbn/generate"
	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/pretrain"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	var models []*model.Model
	for _, path := range args[min(1, len(args)):] {
		m, err := model.Load(path)
		if err != nil {
			return err
		}
		models = append(models, m)
	}
	train, test, err := datasets.MNIST(ctx, datasets.Cache{})
	switch {
	case err != nil:
		return err
	case len(args) == 2 && args[0] == "completion":
		return completion(ctx, models[0], datasets.Means(train), datasets.Collect(test))
	case len(args) == 3 && args[0] == "classes":
		return classes(ctx, models[0], models[1])
	case len(args) == 1 && args[0] == "inversion":
		return inversion(ctx, datasets.Threshold(train), datasets.Threshold(test))
	}
	return errors.New("usage: quality completion MODEL | classes GENERATOR CLASSIFIER | inversion")
}

// completion hides a square of each image, and compares the model's squared error with that of the pixel means.
func completion(ctx context.Context, m *model.Model, means []float32, images datasets.Matrix) error {
	const side, square = 28, 14
	for _, corner := range []int{0, 7} {
		hidden := datasets.Collect(images)
		for i := range hidden.Values {
			if x, y := i%side-corner, i/side%side-corner; min(x, y) >= 0 && max(x, y) < square {
				hidden.Values[i] = float32(math.NaN())
			}
		}
		filled, err := generate.Complete(ctx, m.Stack[:1], hidden, generate.CompleteSettings{})
		if err != nil {
			return err
		}
		var ours, baseline float64
		for i, truth := range images.Values {
			if math.IsNaN(float64(hidden.Values[i])) {
				ours += math.Pow(float64(filled.Values[i]-truth), 2)
				baseline += math.Pow(float64(means[i%len(means)]-truth), 2)
			}
		}
		fmt.Printf("square at (%d, %d): %.3f of the error of pixel means\n", corner, corner, ours/baseline)
	}
	return nil
}

// classes has one model read the digits that another generates for each class.
func classes(ctx context.Context, generator, reader *model.Model) error {
	asked := &datasets.Set{Classes: reader.SchemaOrDefault().Classes, Labels: make([]int, 1000)}
	for i := range asked.Labels {
		asked.Labels[i] = i % 10
	}
	samples, err := generate.Samples(ctx, generator.Generative(), len(asked.Labels), generate.Settings{Labels: asked.Labels})
	if err != nil {
		return err
	}
	probabilities, err := reader.Predict(samples)
	if err != nil {
		return err
	}
	asked.Rows = samples
	read, err := evaluate.Classify(probabilities, asked)
	if err != nil {
		return err
	}
	fmt.Printf("%.1f%% of %d samples are read as the class asked for\n", 100*(1-read.Error), samples.Len())
	return nil
}

// inversion trains a small centered RBM on binary images, and again with black and white exchanged.
func inversion(ctx context.Context, train, test datasets.Rows) error {
	for _, name := range []string{"as they are", "inverted"} {
		stack, err := pretrain.Greedy(ctx, train, []int{16}, pretrain.Settings{Epochs: 50, Persistent: true, Centered: true})
		if err != nil {
			return err
		}
		likelihood, err := evaluate.LogLikelihood(ctx, stack, test, evaluate.LikelihoodSettings{})
		if err != nil {
			return err
		}
		fmt.Printf("%s: %v\n", name, likelihood)
		train, test = inverted(train), inverted(test)
	}
	return nil
}

func inverted(rows datasets.Rows) datasets.Matrix {
	m := datasets.Collect(rows)
	for i, x := range m.Values {
		m.Values[i] = 1 - x
	}
	return m
}
