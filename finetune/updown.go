package finetune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/setting"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
	"github.com/dbn/dbn/train"
)

// UpDownSettings says how to run the up-down algorithm. Where 0 means a default, train.Zero means none.
type UpDownSettings struct {
	Epochs   int            // default 20
	Batch    int            // the most rows in a step; default 100
	Rate     float64        // default: the lowest rate of the stack's unit types
	Schedule train.Schedule // default train.Linear
	Momentum float64        // default 0.5
	Decay    float64        // of the weights; default none
	// GibbsSteps is the length of the top RBM's chain, in equal stages of the epochs; default {3}.
	GibbsSteps []int
	// Discrimination is extra weight on getting the label right, in the top RBM of a label-joint stack.
	// The default, none, is the published algorithm.
	Discrimination float64

	// Validation is held-out rows, measured after each epoch if the stack has labels.
	Validation *datasets.Set
	Seed       uint64
	Callbacks  []train.Callback
}

func (s UpDownSettings) resolved(stack layers.Stack) (UpDownSettings, error) {
	rate := 0.1
	for _, rbm := range stack {
		usual, _ := pretrain.Settings{}.Resolved(rbm.Visible, rbm.Hidden) // the defaults are in range
		rate = min(rate, usual.Rate)
	}
	err := cmp.Or(
		setting.Resolve("Epochs", &s.Epochs, 20, setting.NotNegative),
		setting.Resolve("Batch", &s.Batch, 100, setting.Positive),
		setting.Resolve("Rate", &s.Rate, rate, setting.Positive),
		setting.Resolve("Momentum", &s.Momentum, 0.5, setting.Share),
		setting.Resolve("Decay", &s.Decay, 0, setting.NotNegative),
		setting.Resolve("Discrimination", &s.Discrimination, 0, setting.NotNegative),
	)
	if len(s.GibbsSteps) == 0 {
		s.GibbsSteps = []int{3}
	}
	for _, steps := range s.GibbsSteps {
		err = cmp.Or(err, setting.Steps.Check("one of GibbsSteps", float64(steps)))
	}
	if s.Schedule == nil {
		s.Schedule = train.Linear
	}
	return s, err
}

// UpDown returns a copy of a stack, tuned as a generative model by the contrastive wake-sleep algorithm of
// Hinton et al. (2006). Below the top RBM, its recognition and generative weights are untied.
// A label-joint stack trains on the labelled rows.
func UpDown(ctx context.Context, stack layers.Stack, data *datasets.Set, s UpDownSettings) (layers.Stack, error) {
	if err := stack.Validate(); err != nil {
		return nil, err
	}
	s, err := s.resolved(stack)
	if err != nil {
		return nil, err
	}
	if stack.Top().Generative != nil {
		return nil, errors.New("the top layer's weights are untied, so it is no RBM; give up-down the whole stack")
	}
	stack = untied(stack)
	_, sources, err := jointSources(stack, data)
	if err != nil {
		return nil, err
	}
	if err := stack[0].Inputs().CheckRange(data); err != nil {
		return nil, err
	}
	solver := &graph.SGD{Rate: s.Rate, Momentum: s.Momentum, Decay: s.Decay}
	loop := train.Loop{
		Name: "up-down", Epochs: s.Epochs, Batch: s.Batch, Seed: s.Seed, Data: sources, Dtype: stack.Dtype(), Callbacks: s.Callbacks,
		Stage: func(epoch int) int { return s.GibbsSteps[epoch*len(s.GibbsSteps)/max(s.Epochs, 1)] },
		Tune:  func(p *train.Progress) { solver.Rate = s.Rate * s.Schedule(p.Fraction()) },
		Build: func(b *graph.Builder, inputs gorgonia.Nodes, gibbsSteps int) train.Step {
			return train.Step{Updates: upDown(b, stack, inputs, gibbsSteps, s.Discrimination, solver)}
		},
	}
	if loop.Measure, err = monitor(stack, data, s.Validation); err != nil {
		return nil, err
	}
	if err := loop.Run(ctx); err != nil {
		return nil, err
	}
	return stack, nil
}

// monitoredRows is how many training rows are reconstructed after each epoch.
const monitoredRows = 500

// monitor returns what measures an epoch: the error of a pass up and down, and that of the labels on held-out rows.
func monitor(stack layers.Stack, data, validation *datasets.Set) (func() (train.Figures, error), error) {
	heldOut := func() (train.Figures, error) { return train.Figures{}, nil }
	if validation != nil && stack.Top().Labelled {
		set, sources, err := jointSources(stack, validation)
		if err != nil {
			return nil, fmt.Errorf("validation rows: %w", err)
		}
		heldOut = measure(&batch.Function{Dtype: stack.Dtype(), Build: func(b *graph.Builder, inputs gorgonia.Nodes) *graph.Node {
			scores := stack.LabelScores(b, inputs[0])
			return b.Join(b.SoftmaxCrossEntropy(scores, inputs[1]), scores)
		}}, sources, set.Labels)
	}
	squaredError := batch.Map(stack.Dtype(), func(b *graph.Builder, x *graph.Node) *graph.Node {
		miss := b.Sub(stack.Down(b, stack.Up(b, x)), x)
		return b.RowSums(b.Mul(miss, miss))
	})
	return func() (train.Figures, error) {
		means, err := squaredError.Means(context.Background(), batch.Sample(data, monitoredRows))
		if err != nil {
			return nil, err
		}
		figures, err := heldOut()
		figures["reconstruction_error"] = means[0]
		return figures, err
	}, nil
}

// upDown adds one step. inputs is the data and, if the stack has labels, those.
func upDown(b *graph.Builder, stack layers.Stack, inputs gorgonia.Nodes, gibbsSteps int, discrimination float64, solver graph.Solver) (updates []graph.Update) {
	directed, top := stack[:len(stack)-1], stack.Top()

	// The delta rule: from the state of one layer, learn to predict that of the next.
	learn := func(weights, bias *graph.Node, from, to layers.Layer, given, wanted, predicted *graph.Node) {
		miss := b.Sub(to.Signal(b, wanted), to.Signal(b, predicted))
		updates = append(updates,
			graph.Ascend(solver, weights, b.Product(graph.Correlation(from.Signal(b, given), miss))),
			graph.Ascend(solver, bias, b.ColumnMeans(miss)))
	}

	// Wake: sample upward, and teach the generative weights to reconstruct each layer below.
	v := inputs[0]
	for _, layer := range directed {
		rbm := layer.Nodes(b)
		h := rbm.DrawHidden(v)
		learn(rbm.Generative, rbm.VisibleBias, rbm.Hidden, rbm.Visible, h, v, rbm.VisibleMean(h))
		v = h
	}

	cd := pretrain.NewCD(top.Nodes(b), b.Join(append(gorgonia.Nodes{v}, inputs[1:]...)...), pretrain.Chain{Steps: gibbsSteps, MeanLabels: true})
	if discrimination > 0 {
		cd.Discriminate(discrimination)
	}
	updates = append(updates, cd.Updates(solver)...)

	// Sleep: sample downward from the chain's end, and teach the recognition weights to recover each layer above.
	h := b.Columns(cd.VK, 0, top.Inputs().Width())
	for i, layer := range slices.Backward(directed) {
		rbm := layer.Nodes(b)
		if v = rbm.VisibleMean(h); i > 0 {
			v = rbm.DrawVisible(h)
		}
		learn(rbm.Weights, rbm.HiddenBias, rbm.Visible, rbm.Hidden, v, h, rbm.HiddenMean(v))
		h = v
	}
	return updates
}

func untied(stack layers.Stack) layers.Stack {
	stack = stack.Clone()
	for _, rbm := range stack[:len(stack)-1] {
		if rbm.Generative == nil {
			rbm.Generative = tensors.Transposed(rbm.Weights)
		}
	}
	return stack
}

func jointSources(stack layers.Stack, set *datasets.Set) (*datasets.Set, []datasets.Rows, error) {
	if err := checkData(set, stack[0].Inputs()); err != nil || !stack.Top().Labelled {
		return set, []datasets.Rows{set}, err
	}
	set, labels, err := batch.Labels(set, stack.Top().Classes())
	return set, []datasets.Rows{set, labels}, err
}
