// Package finetune turns a pre-trained stack into a classifier, a regressor or an autoencoder, trained on
// gradients from gorgonia.Grad, or tunes it as a generative model by the up-down algorithm.
// The stack that it is given stays as it was.
package finetune

import (
	"slices"

	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

// Lift copies a stack's upward pass into a feed-forward net. Label units are left out.
func Lift(stack layers.Stack) (layers.Net, error) {
	if err := stack.Validate(); err != nil {
		return nil, err
	}
	var net layers.Net
	for _, rbm := range stack.Clone() {
		net = append(net, upward(rbm))
	}
	return net, nil
}

// Unroll copies a stack into an autoencoder: its upward pass, then its downward one. The first
// len(stack) layers are the encoder.
func Unroll(stack layers.Stack) (layers.Net, error) {
	net, err := Lift(stack)
	if err != nil {
		return nil, err
	}
	for _, rbm := range slices.Backward(stack.Clone()) {
		if rbm.Generative != nil {
			rbm.Weights = tensors.Transposed(rbm.Generative)
		}
		up := upward(rbm)
		bias := tensors.Of(rbm.Dtype(), tensors.Read[float64](rbm.VisibleBias), up.From.Width())
		net = append(net, &layers.Dense{From: up.To, To: up.From, Weights: tensors.Transposed(up.Weights), Bias: bias})
	}
	return net, nil
}

func upward(rbm *layers.RBM) *layers.Dense {
	weights := rbm.Weights
	if rbm.Labelled {
		weights = tensors.Of(rbm.Dtype(), tensors.Read[float64](weights), rbm.Inputs().Width(), rbm.Hidden.Width())
	}
	return &layers.Dense{From: rbm.Inputs(), To: rbm.Hidden, Weights: weights, Bias: rbm.HiddenBias}
}
