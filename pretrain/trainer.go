package pretrain

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/train"
)

// Train trains an RBM in place, from the weights that it has. A labelled RBM takes a *datasets.Set.
func Train(ctx context.Context, rbm *layers.RBM, data datasets.Rows, s Settings) error {
	if err := cmp.Or(rbm.Validate(), batch.Check(data)); err != nil {
		return err
	}
	if err := checkRange(rbm.Inputs(), data); err != nil {
		return err
	}
	t, err := newTrainer(nil, rbm, s)
	if err != nil {
		return err
	}
	return t.run(ctx, data)
}

// Graph returns the step that Train would run with these settings, to read, draw or build on. Its input is
// the graph's node named "data", which has Batch rows; V0 is a copy of it, or a draw under DrawData. A labelled RBM
// has a second input, "labels", which V0 holds beside the data.
func Graph(rbm *layers.RBM, s Settings) (CD, error) {
	if err := rbm.Validate(); err != nil {
		return CD{}, err
	}
	t, err := newTrainer(nil, rbm, s)
	if err != nil {
		return CD{}, err
	}
	b := graph.NewBuilder(gorgonia.NewGraph(), &graph.Random{Seed: s.Seed})
	inputs := gorgonia.Nodes{b.Input("data", rbm.Dtype(), t.Batch, rbm.Inputs().Width())}
	if rbm.Labelled {
		inputs = append(inputs, b.Input("labels", rbm.Dtype(), t.Batch, rbm.Classes()))
	}
	cd, _ := t.step(b, inputs)
	return cd, b.Err()
}

// trainer trains one RBM. The frozen layers below it are part of its graph, unless their activations are few
// enough to store.
type trainer struct {
	Settings
	below  layers.Stack
	rbm    *layers.RBM
	solver graph.SGD
	store  *[]float32 // room for the activations of below, which the layers of a stack use in turn

	chains, visibleOffset, hiddenOffset *tensor.Dense
}

func newTrainer(below layers.Stack, rbm *layers.RBM, s Settings) (*trainer, error) {
	if rbm.Generative != nil {
		return nil, errors.New("up-down has untied this layer's weights, so it is no longer an RBM")
	}
	s, err := s.Resolved(rbm.Visible, rbm.Hidden)
	return &trainer{
		Settings: s, below: below, rbm: rbm, solver: graph.SGD{Rate: s.Rate, Decay: s.Decay},
		visibleOffset: tensors.Zeros(rbm.Dtype(), rbm.Visible.Width()),
		hiddenOffset:  tensors.Zeros(rbm.Dtype(), rbm.Hidden.Width()),
	}, err
}

// step adds one training step.
func (t *trainer) step(b *graph.Builder, inputs gorgonia.Nodes) (cd CD, updates []graph.Update) {
	cd, updates = t.contrast(t.rbm.Nodes(b), t.visible(b, inputs, true))
	if t.Sparsity > 0 {
		cd.sparsify(t.Sparsity, t.SparsityCost)
	}
	if t.Centered {
		updates = append(updates, cd.center(b.Parameter("μ", t.visibleOffset), b.Parameter("λ", t.hiddenOffset))...)
	}
	return cd, append(updates, cd.Updates(&t.solver)...)
}

// contrast adds both phases, and the update that carries persistent chains to the next step.
func (t *trainer) contrast(rbm layers.RBMNodes, v0 *graph.Node) (CD, []graph.Update) {
	b, chain := rbm.Builder(), Chain{Steps: t.GibbsSteps, MeanField: t.Reconstruction == MeanField}
	switch {
	case t.Exact:
		return NewExact(rbm, v0), nil
	case !t.Persistent || b.Err() != nil:
		return NewCD(rbm, v0, chain), nil
	case t.chains == nil:
		t.chains = tensors.Zeros(t.rbm.Dtype(), v0.Shape()[0], rbm.Hidden.Width())
	}
	chain.Start = b.Parameter("chains", t.chains)
	cd := NewCD(rbm, v0, chain)
	return cd, []graph.Update{graph.Assign(chain.Start, rbm.DrawHidden(cd.VK))}
}

// visible adds the pass from the data, and the labels if there are any, to this RBM's visible layer.
func (t *trainer) visible(b *graph.Builder, inputs gorgonia.Nodes, mayDraw bool) *graph.Node {
	v := inputs[0]
	if t.DrawData && mayDraw {
		v = t.bottom().Inputs().Binarized(b, v)
	}
	for _, frozen := range t.below {
		if t.PassDraws && mayDraw {
			v = frozen.Nodes(b).DrawHidden(v)
		} else {
			v = frozen.Nodes(b).HiddenMean(v)
		}
	}
	return b.StopGradient(b.Join(append(gorgonia.Nodes{v}, inputs[1:]...)...))
}

// bottom is the RBM that sees the data.
func (t *trainer) bottom() *layers.RBM {
	if len(t.below) > 0 {
		return t.below[0]
	}
	return t.rbm
}

// sources returns the rows that feed the graph: the data and, for a labelled RBM, its labels.
func (t *trainer) sources(data datasets.Rows, most int) ([]datasets.Rows, error) {
	if want := t.bottom().Inputs().Width(); data.Width() != want {
		return nil, fmt.Errorf("the data has %d columns, but there are %d visible units", data.Width(), want)
	}
	if !t.rbm.Labelled {
		return []datasets.Rows{batch.Sample(data, most)}, nil
	}
	set, ok := data.(*datasets.Set)
	if !ok {
		return nil, errors.New("a labelled RBM trains on a *datasets.Set with labels")
	}
	set, labels, err := batch.Labels(set, t.rbm.Classes())
	if err != nil {
		return nil, err
	}
	return []datasets.Rows{batch.Sample(set, most), batch.Sample(labels, most)}, nil
}

func (t *trainer) run(ctx context.Context, data datasets.Rows) error {
	sources, err := t.sources(data, data.Len())
	if err != nil {
		return err
	}
	measure, err := t.monitor(data)
	if err == nil && t.Centered {
		err = t.startOffsets(data)
	}
	if err != nil {
		return err
	}
	name := fmt.Sprint("layer ", len(t.below)+1)
	if t.worthStoring(sources[0]) {
		t, sources[0] = t.onStored(ctx, sources[0])
	}
	return train.Loop{
		Name: name, Epochs: t.Epochs, Batch: t.Batch, Seed: t.Seed,
		Data: sources, Dtype: t.rbm.Dtype(), Measure: measure, Callbacks: t.Callbacks,
		Build: func(b *graph.Builder, inputs gorgonia.Nodes, _ int) train.Step {
			_, updates := t.step(b, inputs)
			return train.Step{Updates: updates}
		},
		Tune: func(p *train.Progress) {
			t.solver.Rate, t.solver.Momentum = t.Rate*t.Schedule(p.Fraction()), t.Momentum
			if p.Epoch() < t.WarmEpochs {
				t.solver.Momentum = min(t.Momentum, t.WarmMomentum)
			}
		},
	}.Run(ctx)
}
