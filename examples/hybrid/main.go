// Hybrid trains one RBM for two ends at once. Its cost is the cross-entropy of a softmax layer on the hidden
// units, plus the free energy of the data less that of their reconstructions.
package main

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
	"github.com/dbn/dbn/train"
)

const generativeWeight = 0.1

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	digits, test, err := datasets.MNISTSample()
	if err != nil {
		return err
	}
	rbm, err := layers.NewRBM(layers.Bernoulli().Of(digits.Width()), layers.Bernoulli().Of(48), 0.01, 1)
	if err != nil {
		return err
	}
	head, err := layers.NewDense(rbm.Hidden, layers.Softmax().Of(len(digits.Classes)), 2)
	if err != nil {
		return err
	}
	if err := fit(rbm, head, digits); err != nil {
		return err
	}

	accuracy, err := accuracyOf(rbm, head, test)
	if err != nil {
		return err
	}
	squaredError, err := reconstructionError(rbm, test)
	if err != nil {
		return err
	}
	fmt.Printf("test accuracy: %.1f%%\nsquared error of a reconstructed pixel: %.3f\n", 100*accuracy, squaredError)
	if accuracy < 0.8 || !(squaredError < 0.05) {
		return fmt.Errorf("the RBM did not learn both tasks: accuracy %.2f, squared error %.3f", accuracy, squaredError)
	}
	return nil
}

func fit(rbm *layers.RBM, head *layers.Dense, digits *datasets.Set) error {
	digits, oneHot, err := finetune.Labels(nil)(digits)
	if err != nil {
		return err
	}
	solver := &graph.Adam{Rate: 0.01}
	return train.Loop{
		Name: "hybrid", Epochs: 2, Batch: 50, Data: []datasets.Rows{digits, oneHot}, Dtype: rbm.Dtype(),
		Build: func(b *graph.Builder, inputs gorgonia.Nodes, _ int) train.Step {
			images, targets, nodes := inputs[0], inputs[1], rbm.Nodes(b)
			crossEntropy := b.Mean(b.SoftmaxCrossEntropy(head.Input(b, nodes.HiddenMean(images)), targets))
			freeEnergyGap := pretrain.NewCD(nodes, images, pretrain.Chain{}).Cost()
			cost := b.Add(crossEntropy, b.Scale(freeEnergyGap, generativeWeight))

			weights, bias := head.Nodes(b)
			return train.Step{Loss: cost, Updates: b.Minimize(solver, cost, append(nodes.Learnables(), weights, bias)...)}
		},
	}.Run(context.Background())
}

func accuracyOf(rbm *layers.RBM, head *layers.Dense, test *datasets.Set) (float64, error) {
	net, err := finetune.Lift(layers.Stack{rbm})
	if err != nil {
		return 0, err
	}
	probabilities, err := append(net, head).Predict(test)
	if err != nil {
		return 0, err
	}
	right := 0
	for i, label := range test.Labels {
		if row := probabilities.Row(i); slices.Index(row, slices.Max(row)) == label {
			right++
		}
	}
	return float64(right) / float64(test.Len()), nil
}

func reconstructionError(rbm *layers.RBM, test *datasets.Set) (float64, error) {
	reconstructed, err := layers.Stack{rbm}.Reconstruct(test)
	if err != nil {
		return 0, err
	}
	sum := 0.0
	for i, pixel := range datasets.Collect(test).Values {
		miss := float64(reconstructed.Values[i] - pixel)
		sum += miss * miss
	}
	return sum / float64(len(reconstructed.Values)), nil
}
