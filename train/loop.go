// Package train is the one training loop, which runs a graph over shuffled batches. It knows no model:
// contrastive divergence, backprop and up-down each hand it a Step. Progress bars, early stopping and
// checkpoints are callbacks.
package train

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/guard"
)

// Loop describes one phase of training.
type Loop struct {
	Name          string // such as "layer 2"; it also keys the phase's randomness
	Epochs, Batch int
	Seed          uint64

	// Data is one or more sources with the same rows, each of which feeds one input of the step.
	Data  []datasets.Rows
	Dtype tensor.Dtype

	// Build adds one step's nodes. It is called for each batch size, and each stage; the graphs that it
	// builds must share their parameters and solver, and add them in the same order.
	Build func(b *graph.Builder, inputs gorgonia.Nodes, stage int) Step
	// Stage, if set, says which graph an epoch uses. Epochs count from 0.
	Stage func(epoch int) int
	// Tune, if set, is called before each step, to set the solver's rate.
	Tune func(p *Progress)
	// Measure, if set, gives figures for the history after each epoch.
	Measure func() (Figures, error)

	Callbacks []Callback
}

// Step is what one run of the graph does.
type Step struct {
	Updates []graph.Update
	Loss    *graph.Node // a scalar, or nil; its mean over an epoch is the figure "loss"
}

// Run trains until the epochs are done, a callback stops it, or the context ends. It fails with
// ErrDiverged rather than leave parameters that are not finite looking like a success.
func (l Loop) Run(ctx context.Context) error {
	if err := guard.Call("training", func() error { return l.run(ctx) }); err != nil {
		return fmt.Errorf("%s: %w", l.Name, err)
	}
	return nil
}

func (l Loop) run(ctx context.Context) error {
	if len(l.Data) == 0 || l.Build == nil || l.Epochs < 0 || l.Batch < 1 {
		return errors.New("a loop needs Data, Build, a Batch of at least 1 and Epochs of at least 0")
	}
	for _, data := range l.Data {
		if err := batch.HasRows(data); err != nil {
			return err
		}
		if data.Len() != l.Data[0].Len() {
			return fmt.Errorf("the data has %d rows, but its targets have %d", l.Data[0].Len(), data.Len())
		}
	}
	r := &runner{Loop: l, rows: l.Data[0].Len(), steps: map[stepKey]*compiledStep{}, shuffled: -1}
	r.random.Seed = Subseed(l.Seed, l.Name)
	r.Batch = min(l.Batch, r.rows)
	r.progress = Progress{Name: l.Name, Epochs: l.Epochs, StepsPerEpoch: batch.Count(r.rows, r.Batch)}
	return r.train(ctx)
}

type runner struct {
	Loop
	rows     int
	random   graph.Random
	progress Progress
	steps    map[stepKey]*compiledStep
	order    []int
	shuffled int // the epoch that order is for
}

type stepKey struct{ rows, stage int }

type compiledStep struct {
	inputs  gorgonia.Nodes
	loss    *graph.Node
	program *graph.Program
}

func (r *runner) train(ctx context.Context) error {
	p := &r.progress
	if _, err := r.next(); err != nil {
		return err
	}
	p.Tensors = p.Program.State()
	if err := r.report(Started); err != nil {
		return err
	}
	for !p.Stopped && p.Step < p.Steps() {
		if err := guard.Ended(ctx); err != nil {
			return errors.Join(err, r.report(Interrupted))
		}
		event, err := r.step()
		if err == nil {
			err = r.report(event)
		}
		if err != nil {
			return err
		}
	}
	if p.Step%p.StepsPerEpoch != 0 { // stopped between two of the epochs' checks
		if err := p.checkParameters(); err != nil {
			return err
		}
	}
	return r.report(Finished)
}

func (r *runner) step() (Event, error) {
	p := &r.progress
	step, err := r.next()
	if err != nil {
		return 0, err
	}
	if r.Tune != nil {
		r.Tune(p)
	}
	rows := r.batchRows()
	for i, data := range r.Data {
		if err := batch.Feed(step.inputs[i], data, rows); err != nil {
			return 0, err
		}
	}
	r.random.Step = uint64(p.Step)
	if err := step.program.Run(); err != nil {
		return 0, err
	}
	if step.loss != nil {
		loss := step.program.Float64s(step.loss)[0]
		if math.IsNaN(loss - loss) {
			return 0, p.diverged("the loss is %v", loss)
		}
		if p.Step == 0 {
			p.FirstLoss = loss
		}
		p.EpochLoss += loss * float64(len(rows)) / float64(r.rows)
	}
	if (p.Step+1)%p.StepsPerEpoch != 0 {
		p.Step++
		return Stepped, nil
	}
	return EpochEnded, r.endEpoch(step.loss != nil)
}

func (r *runner) endEpoch(hasLoss bool) error {
	p, figures := &r.progress, Figures{}
	if err := p.checkParameters(); err != nil {
		return err
	}
	if r.Measure != nil {
		measured, err := r.Measure()
		if err != nil {
			return err
		}
		maps.Copy(figures, measured)
	}
	if hasLoss {
		figures["loss"] = p.EpochLoss
	}
	if err := p.checkFigures(figures); err != nil {
		return err
	}
	p.Step, p.History, p.EpochLoss = p.Step+1, append(p.History, figures), 0
	return nil
}

// batchRows returns the rows of the next step. Each epoch's order depends on nothing before it.
func (r *runner) batchRows() []int {
	if epoch := r.progress.Epoch(); epoch != r.shuffled {
		r.order, r.shuffled = append(r.order[:0], make([]int, r.rows)...), epoch
		shuffle := rand.New(rand.NewPCG(r.random.Seed, uint64(epoch)))
		for i := range r.order {
			j := shuffle.IntN(i + 1)
			r.order[i], r.order[j] = r.order[j], i
		}
	}
	from, to := r.bounds()
	return r.order[from:to]
}

func (r *runner) bounds() (from, to int) {
	return batch.Bounds(r.rows, r.Batch, r.progress.Step%r.progress.StepsPerEpoch)
}

// next returns the graph of the next step, building it the first time.
func (r *runner) next() (step *compiledStep, err error) {
	from, to := r.bounds()
	key := stepKey{rows: to - from}
	if r.Stage != nil {
		key.stage = r.Stage(r.progress.Epoch())
	}
	if r.steps[key] == nil {
		if r.steps[key], err = r.compile(key); err != nil {
			return nil, err
		}
	}
	r.progress.Program = r.steps[key].program
	return r.steps[key], nil
}

func (r *runner) compile(key stepKey) (compiled *compiledStep, err error) {
	b, compiled := graph.NewBuilder(gorgonia.NewGraph(), &r.random), &compiledStep{}
	for _, data := range r.Data {
		compiled.inputs = append(compiled.inputs, b.Input("data", r.Dtype, key.rows, data.Width()))
	}
	step := r.Build(b, compiled.inputs, key.stage)
	if b.Err() != nil {
		return nil, b.Err()
	}
	var outputs gorgonia.Nodes
	if compiled.loss = step.Loss; step.Loss != nil {
		outputs = append(outputs, step.Loss)
	}
	compiled.program, err = graph.Compile(outputs, step.Updates...)
	return compiled, err
}

func (r *runner) report(event Event) error {
	r.progress.Event = event
	for _, callback := range r.Callbacks {
		if err := callback(&r.progress); err != nil {
			return err
		}
	}
	return nil
}
