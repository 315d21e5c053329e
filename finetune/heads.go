package finetune

import (
	"context"
	"fmt"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/train"
)

// Classifier lifts a stack, adds a softmax layer, and trains the net on the cross-entropy of the labelled rows.
func Classifier(ctx context.Context, stack layers.Stack, data *datasets.Set, s Settings) (layers.Net, error) {
	if _, err := batch.Classified(data); err != nil {
		return nil, err
	}
	if _, err := s.resolved(); err != nil {
		return nil, err
	}
	net, err := liftWith(stack, layers.Softmax().Of(len(data.Classes)), s.Seed)
	if err != nil {
		return nil, err
	}
	others := s
	others.Consistency, others.Confidence = 0, 0 // the head sees to them
	return trained(net, Backprop(ctx, net, Head{
		Targets: Labels(s.ClassWeights), SemiSupervised: s.semiSupervised(),
		Loss: func(b *graph.Builder, pass Pass) *graph.Node {
			loss := b.SoftmaxCrossEntropy(pass.Logits(pass.Inputs), pass.Targets)
			if pass.Unlabelled != nil {
				return addUnlabelledCosts(b, loss, pass, s)
			}
			return loss
		},
	}, data, others))
}

// Labels is the Targets of a classifier: the labelled rows, and for each a row of zeros with the weight of its
// class in that class's column. nil weights are ones.
func Labels(weights []float64) func(*datasets.Set) (*datasets.Set, datasets.Rows, error) {
	return func(set *datasets.Set) (*datasets.Set, datasets.Rows, error) {
		set, err := batch.Classified(set)
		if err != nil {
			return nil, nil, err
		}
		if weights != nil && len(weights) != len(set.Classes) {
			return nil, nil, fmt.Errorf("there are %d class weights for %d classes", len(weights), len(set.Classes))
		}
		return set, batch.OneHot(set.Labels, len(set.Classes), weights), nil
	}
}

// Autoencoder unrolls a stack, and trains the net to reproduce each row: by cross-entropy for Bernoulli
// units, and by squared error for Gaussian ones. net[:len(stack)] gives the codes.
func Autoencoder(ctx context.Context, stack layers.Stack, data *datasets.Set, s Settings) (layers.Net, error) {
	net, err := Unroll(stack)
	if err != nil {
		return nil, err
	}
	if err := net.Top().To.CheckRange(data); err != nil { // the cross-entropy would have no minimum
		return nil, err
	}
	return trained(net, Backprop(ctx, net, Head{
		Loss: func(b *graph.Builder, pass Pass) *graph.Node {
			return net.Top().To.Surprise(b, pass.Inputs, pass.Logits(pass.Inputs))
		},
	}, data, s))
}

func liftWith(stack layers.Stack, output layers.Layer, seed uint64) (layers.Net, error) {
	net, err := Lift(stack)
	if err != nil {
		return nil, err
	}
	top, err := layers.NewDense(net.Top().To, output, train.Subseed(seed, "output layer"))
	if err != nil {
		return nil, err
	}
	return append(net, top.As(net.Dtype())), nil
}

// trained keeps a net that failed from being used.
func trained(net layers.Net, err error) (layers.Net, error) {
	if err != nil {
		return nil, err
	}
	return net, nil
}
