package generate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/setting"
	"github.com/dbn/dbn/layers"
)

// Settings says how to sample. The zero value works.
type Settings struct {
	Steps int // of Gibbs sampling in the top RBM; default 1000
	// Labels are the classes to generate from a label-joint stack, taken in turn. By default the chain
	// chooses them.
	Labels []int
	Draw   bool // draw the data's units too, instead of giving their means
	Seed   uint64
}

// maxValues is the size of the largest result: 4 GiB.
const maxValues = 1 << 30

// Samples returns rows from the stack's distribution, each from a chain of its own: Gibbs steps in the top
// RBM, then one pass down.
func Samples(ctx context.Context, stack layers.Stack, count int, s Settings) (datasets.Matrix, error) {
	frames, err := Frames(ctx, stack, count, 1, s)
	if err != nil {
		return datasets.Matrix{}, err
	}
	return frames[0], nil
}

// Frames is Samples at evenly spaced steps of the chains, for an animation.
func Frames(ctx context.Context, stack layers.Stack, count, frames int, s Settings) ([]datasets.Matrix, error) {
	err := cmp.Or(stack.Validate(),
		setting.Resolve("Steps", &s.Steps, 1000, setting.NotNegative),
		setting.Positive.Check("the number of samples", float64(count)),
		setting.Positive.Check("the number of frames", float64(frames)))
	if err != nil {
		return nil, err
	}
	width := stack[0].Inputs().Width()
	if count > maxValues/width/frames {
		return nil, fmt.Errorf("%d samples pass the limit of %d values; ask for fewer at a time, with different seeds", count, maxValues)
	}
	labels, err := clampedLabels(stack.Top(), count, s.Labels)
	if err != nil {
		return nil, err
	}
	results := make([]datasets.Matrix, frames)
	for i := range results {
		results[i] = datasets.NewMatrix(count, width)
	}
	err = eachChunk(count, stack.Dtype(), s.Seed, func(c chains) error { return sample(ctx, c, stack, labels, results, s) })
	if err != nil {
		return nil, err
	}
	return results, nil
}

func sample(ctx context.Context, c chains, stack layers.Stack, labels datasets.Rows, frames []datasets.Matrix, s Settings) error {
	b, top := c.Builder, stack.Top().Nodes(c.Builder)
	h := c.state("top hidden", top.Hidden.Width())
	v := top.DrawVisible(h) // at first h is zero, so this draws from the biases alone
	if labels != nil {
		v = b.Join(b.Columns(v, 0, stack.Top().Inputs().Width()), c.given("labels", labels))
	}
	gibbs := graph.Assign(h, top.DrawHidden(v))

	down := h
	for i, layer := range slices.Backward(stack) {
		rbm := layer.Nodes(b)
		if i > 0 || s.Draw {
			down = rbm.DrawVisible(down)
		} else {
			down = rbm.VisibleMean(down)
		}
		down = b.Columns(down, 0, layer.Inputs().Width())
	}

	for i, frame := range frames {
		c.repeat(ctx, s.Steps*(i+1)/len(frames)-s.Steps*i/len(frames), gibbs)
		c.checkBounded(h)
		if err := c.write(ctx, frame, down); err != nil {
			return err
		}
	}
	return nil
}

func clampedLabels(top *layers.RBM, count int, labels []int) (datasets.Rows, error) {
	switch {
	case len(labels) == 0:
		return nil, nil
	case !top.Labelled:
		return nil, errors.New("only a stack with labels joined to its top RBM can generate a chosen class")
	case slices.Min(labels) < 0 || slices.Max(labels) >= top.Classes():
		return nil, fmt.Errorf("labels must run from 0 to %d, but they are %v", top.Classes()-1, labels)
	}
	return batch.OneHot(slices.Repeat(labels, batch.Count(count, len(labels)))[:count], top.Classes(), nil), nil
}
