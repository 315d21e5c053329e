package finetune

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
	"github.com/dbn/dbn/internal/guard"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/train"
)

// Head is what a net is trained for.
type Head struct {
	// Loss adds one column: the loss of each row. It may use any differentiable gorgonia op.
	Loss func(b *graph.Builder, pass Pass) *graph.Node
	// Targets picks the rows of a set to train on, and their targets. nil means every row, with no targets.
	Targets func(set *datasets.Set) (inputs *datasets.Set, targets datasets.Rows, err error)
	// SemiSupervised makes an epoch a pass over all rows, which the loss gets as Pass.Unlabelled. The rows that
	// Targets picks are repeated to keep up.
	SemiSupervised bool
}

// Pass is one batch on its way through the net.
type Pass struct {
	Inputs, Targets *graph.Node
	Unlabelled      *graph.Node // for a SemiSupervised head, as many rows again; nil where only the targets' loss is wanted
	Training        bool        // false on validation rows

	b        *graph.Builder
	net      layers.Net
	settings *Settings
	own      *gorgonia.Nodes // the head's parameters
}

// Parameter adds a tensor of the head's own, which is trained with the net.
func (p Pass) Parameter(name string, value *tensor.Dense) *graph.Node {
	n := p.b.Parameter(name, value)
	if n != nil && !p.own.Contains(n) {
		*p.own = append(*p.own, n)
	}
	return n
}

// Logits adds the input of the net's top layer, given x. In training, each call drops units afresh.
func (p Pass) Logits(x *graph.Node) *graph.Node {
	share := p.settings.InputDropout
	for i, layer := range p.net {
		if p.Training {
			x, share = p.b.Dropout(x, share), p.settings.Dropout
		}
		if x = layer.Input(p.b, x); i < len(p.net)-1 {
			x = layer.To.Mean(p.b, x)
		}
	}
	return x
}

// Forward adds the net's output, given x.
func (p Pass) Forward(x *graph.Node) *graph.Node { return p.net.Top().To.Mean(p.b, p.Logits(x)) }

// Backprop trains a net, and the head's parameters, in place.
func Backprop(ctx context.Context, net layers.Net, head Head, data *datasets.Set, s Settings) error {
	s, err := s.resolved()
	t := &tuner{Settings: s, net: net, head: head}
	if err = cmp.Or(err, net.Validate(), t.validate()); err != nil {
		return err
	}
	_, sources, err := t.sources(data)
	if err != nil {
		return err
	}
	solver, rate := s.solver()
	loop := train.Loop{
		Name: "backprop", Epochs: s.Epochs, Batch: s.Batch, Seed: s.Seed, Data: t.withUnlabelled(sources, data), Dtype: net.Dtype(), Callbacks: s.Callbacks,
		Build: func(b *graph.Builder, inputs gorgonia.Nodes, _ int) train.Step { return t.step(b, inputs, solver) },
		Tune:  func(p *train.Progress) { *rate = s.Rate * s.Schedule(p.Fraction()) },
	}
	if s.Validation != nil {
		if loop.Measure, err = t.validation(sources); err != nil {
			return fmt.Errorf("validation rows: %w", err)
		}
		loop.Callbacks = append([]train.Callback{train.EarlyStopping(validationLoss, s.Patience)}, s.Callbacks...)
	}
	return loop.Run(ctx)
}

type tuner struct {
	Settings
	net  layers.Net
	head Head
}

func (t *tuner) step(b *graph.Builder, inputs gorgonia.Nodes, solver graph.Solver) train.Step {
	pass := t.pass(b, inputs, true)
	if t.Adversarial > 0 {
		pass.Inputs = worst(b, pass.Inputs, t.Adversarial, func(x *graph.Node) *graph.Node {
			trial := pass
			trial.Inputs, trial.Unlabelled = x, nil
			return t.loss(b, trial)
		})
	}
	cost := b.Mean(t.loss(b, pass))

	var (
		parameters gorgonia.Nodes
		rates      []float64
	)
	for i, layer := range t.net {
		if rate := t.layerRate(i); rate > 0 {
			weights, bias := layer.Nodes(b)
			parameters, rates = append(parameters, weights, bias), append(rates, rate, rate)
		}
	}
	for _, own := range *pass.own {
		parameters, rates = append(parameters, own), append(rates, 1)
	}
	if len(parameters) == 0 {
		b.Fail(errors.New("every layer is frozen, so there is nothing to train"))
	}

	updates := b.Minimize(solver, cost, parameters...)
	for i := range updates {
		updates[i] = updates[i].Times(rates[i])
	}
	return train.Step{Updates: updates, Loss: cost}
}

func (t *tuner) layerRate(layer int) float64 {
	switch {
	case layer < t.Frozen:
		return 0
	case t.LayerRates != nil:
		return t.LayerRates[layer]
	}
	return 1
}

func (t *tuner) pass(b *graph.Builder, inputs gorgonia.Nodes, training bool) Pass {
	pass := Pass{Inputs: inputs[0], Training: training, b: b, net: t.net, settings: &t.Settings, own: new(gorgonia.Nodes)}
	if last := len(inputs) - 1; training && t.head.SemiSupervised {
		inputs, pass.Unlabelled = inputs[:last], inputs[last]
	}
	if len(inputs) > 1 {
		pass.Targets = inputs[1]
	}
	return pass
}

func (t *tuner) loss(b *graph.Builder, pass Pass) *graph.Node {
	if b.Err() != nil {
		return nil
	}
	var loss *graph.Node
	b.Fail(guard.Call("the head's Loss", func() error {
		loss = t.head.Loss(b, pass)
		return nil
	}))
	if b.Err() == nil && (loss == nil || loss.Dims() != 2 || !loss.Shape().Eq(tensor.Shape{pass.Inputs.Shape()[0], 1})) {
		return b.Fail(errors.New("a head's Loss must be a matrix with one column, and a row for each example; the builder's RowSums gives one"))
	}
	return loss
}

func (t *tuner) validate() error {
	switch {
	case t.head.Loss == nil:
		return errors.New("the head has no Loss")
	case t.Adversarial > 0 && t.head.Targets == nil:
		return errors.New("the setting Adversarial needs a head with targets, such as a classifier or a regressor")
	case t.semiSupervised():
		return errors.New("the settings Consistency and Confidence are for a Classifier")
	case t.Frozen > len(t.net):
		return fmt.Errorf("%d layers are to be frozen, but the net has %d", t.Frozen, len(t.net))
	case t.LayerRates != nil && len(t.LayerRates) != len(t.net):
		return fmt.Errorf("there are %d layer rates, but the net has %d layers, its output layer included", len(t.LayerRates), len(t.net))
	}
	return nil
}

// sources returns the rows that the head uses, and what feeds the graph.
func (t *tuner) sources(set *datasets.Set) (used *datasets.Set, sources []datasets.Rows, err error) {
	if err := checkData(set, t.net[0].From); err != nil || t.head.Targets == nil {
		return set, []datasets.Rows{set}, err
	}
	var targets datasets.Rows
	err = guard.Call("the head's Targets", func() (err error) {
		used, targets, err = t.head.Targets(set)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	if err := cmp.Or(batch.HasRows(used), batch.Check(targets)); err != nil {
		return nil, nil, fmt.Errorf("targets: %w", err)
	}
	return used, []datasets.Rows{used, targets}, nil
}

// withUnlabelled adds the source of Pass.Unlabelled, if the head wants it.
func (t *tuner) withUnlabelled(sources []datasets.Rows, all datasets.Rows) (longer []datasets.Rows) {
	if !t.head.SemiSupervised {
		return sources
	}
	for _, source := range sources {
		longer = append(longer, batch.Repeat(source, all.Len()))
	}
	return append(longer, all)
}

func checkData(set *datasets.Set, inputs layers.Layer) error {
	if err := batch.Check(set); err != nil {
		return err
	}
	if set.Width() != inputs.Width() {
		return fmt.Errorf("the data has %d columns, but the net takes %d", set.Width(), inputs.Width())
	}
	return nil
}
