package pretrain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/guard"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/train"
)

// Greedy trains a stack with hidden layers of the given widths, bottom up. Each RBM is frozen once trained,
// and its hidden units are the data of the next.
func Greedy(ctx context.Context, data datasets.Rows, widths []int, s Settings) (layers.Stack, error) {
	if len(widths) == 0 {
		return nil, errors.New("give the width of at least one hidden layer")
	}
	if err := batch.Check(data); err != nil {
		return nil, err
	}
	if s.Visible == nil {
		s.Visible = VisibleFor(data)
	}
	if err := s.Visible.Validate(); err != nil {
		return nil, err
	}
	if err := checkRange(s.Visible, data); err != nil {
		return nil, err
	}

	// Every layer is set up before the first is trained, so that a bad setting fails at once.
	var (
		stack    layers.Stack
		trainers []*trainer
	)
	for i, width := range widths {
		var t *trainer
		err := guard.Call("setting up", func() (err error) {
			t, err = nextLayer(stack, width, data, s, s.Labels && i == len(widths)-1)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("layer %d: %w", i+1, err)
		}
		stack, trainers = append(stack, t.rbm), append(trainers, t)
	}
	if s.TurnOver && !slices.ContainsFunc(trainers, (*trainer).mirrorsBelow) {
		return nil, errors.New("no layer can start turned over: each must be as wide as the layer two below it, with the same units")
	}
	store := new([]float32)
	for _, t := range trainers {
		t.store = store
		if err := t.startAndRun(ctx, data); err != nil {
			return nil, err
		}
	}
	return stack, nil
}

func nextLayer(below layers.Stack, width int, data datasets.Rows, s Settings, labelled bool) (*trainer, error) {
	if s.ForLayer != nil {
		s.ForLayer(len(below)+1, &s)
	}
	if s.Hidden.Name == "" {
		s.Hidden = layers.Bernoulli()
	}
	visible, hidden := s.Visible, s.Hidden.Of(width)
	if len(below) > 0 {
		visible = below.Top().Hidden
	}
	if set, ok := data.(*datasets.Set); labelled {
		if !ok {
			return nil, errors.New("joining labels needs a *datasets.Set with at least two classes")
		}
		if _, err := batch.Classified(set); err != nil {
			return nil, err
		}
		visible = slices.Concat(visible, layers.Softmax().Of(len(set.Classes)))
	}

	seed := train.Subseed(s.Seed, fmt.Sprint("weights ", len(below)+1))
	rbm, err := layers.NewRBM(visible, hidden, 0.01, seed)
	if err != nil {
		return nil, err
	}
	rbm.Labelled = labelled
	if s.Epochs == train.Zero { // small weights suit an RBM, but would be an unfair start for backprop
		glorot, err := layers.NewDense(visible, hidden, seed)
		if err != nil {
			return nil, err
		}
		rbm.Weights = glorot.Weights
	}
	return newTrainer(below, rbm, s)
}

func (t *trainer) mirrorsBelow() bool {
	return t.TurnOver && len(t.below) > 0 && !t.rbm.Labelled && t.rbm.Hidden.String() == t.below.Top().Visible.String()
}

func (t *trainer) startAndRun(ctx context.Context, data datasets.Rows) error {
	if t.mirrorsBelow() {
		*t.rbm = *t.below.Top().TurnedOver()
	} else if err := t.startVisibleBias(data); err != nil {
		return err
	}
	if t.Epochs == 0 {
		return nil
	}
	return t.run(ctx, data)
}
