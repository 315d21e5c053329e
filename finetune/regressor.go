package finetune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/guard"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

// Regressor lifts a stack, adds a linear layer, and trains the net on the squared error of the rows that have
// targets. Targets of any size are standardised for training, and the net gives them in their own units.
func Regressor(ctx context.Context, stack layers.Stack, data *datasets.Set, s Settings) (layers.Net, error) {
	known, err := withTargets(data)
	if err != nil {
		return nil, err
	}
	net, err := liftWith(stack, layers.Linear().Of(known.Targets.Width()), s.Seed)
	if err != nil {
		return nil, err
	}
	scale := scalingOf(known.Targets)
	err = Backprop(ctx, net, Head{
		Targets: scale.targets,
		Loss: func(b *graph.Builder, pass Pass) *graph.Node {
			miss := b.Sub(pass.Logits(pass.Inputs), pass.Targets)
			return b.RowSums(b.Mul(miss, miss))
		},
	}, data, s)
	scale.undoIn(net.Top())
	return trained(net, err)
}

func withTargets(set *datasets.Set) (*datasets.Set, error) {
	if err := batch.HasRows(set); err != nil {
		return nil, err
	}
	if set.Targets == nil || set.Targets.Len() != set.Len() {
		return nil, errors.New("regression needs a set with a row of Targets for each row of data")
	}
	set = &datasets.Set{Rows: set.Rows, Targets: set.Targets} // class labels have no say in which rows count
	err := guard.Call("reading the data", func() error {
		set = set.Labelled()
		return batch.Check(set.Targets)
	})
	if err != nil {
		return nil, fmt.Errorf("targets: %w", err)
	}
	return set, nil
}

// scaling is the mean and standard deviation of each target.
type scaling struct{ means, spreads []float64 }

func scalingOf(targets datasets.Rows) scaling {
	s := scaling{tensors.Converted[float64](datasets.Means(targets)), make([]float64, targets.Width())}
	row := make([]float32, targets.Width())
	for i := range targets.Len() {
		targets.Read(row, i)
		for j, y := range row {
			s.spreads[j] += (float64(y) - s.means[j]) * (float64(y) - s.means[j])
		}
	}
	for j, squares := range s.spreads {
		s.spreads[j] = cmp.Or(math.Sqrt(squares/float64(targets.Len())), 1)
	}
	return s
}

func (s scaling) targets(set *datasets.Set) (*datasets.Set, datasets.Rows, error) {
	set, err := withTargets(set)
	if err != nil {
		return nil, nil, err
	}
	if set.Targets.Width() != len(s.means) {
		return nil, nil, fmt.Errorf("there are %d targets, but the training rows have %d", set.Targets.Width(), len(s.means))
	}
	return set, batch.Generated{Rows: set.Len(), Columns: len(s.means), Fill: func(dst []float32, row int) {
		set.Targets.Read(dst, row)
		for j, y := range dst {
			dst[j] = float32((float64(y) - s.means[j]) / s.spreads[j])
		}
	}}, nil
}

// undoIn folds the scaling into the output layer.
func (s scaling) undoIn(output *layers.Dense) {
	weights, bias := tensors.Read[float64](output.Weights), tensors.Read[float64](output.Bias)
	for i := range weights {
		weights[i] *= s.spreads[i%len(bias)]
	}
	for j := range bias {
		bias[j] = bias[j]*s.spreads[j] + s.means[j]
	}
	tensors.Write(output.Weights, weights)
	tensors.Write(output.Bias, bias)
}
