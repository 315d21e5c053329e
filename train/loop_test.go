package train_test

import (
	"context"
	"errors"
	"log"
	"os"
	"slices"
	"sync"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/train"
)

// meanFinder fits one number to rows that hold 0, 1, 2, …
func meanFinder(rows int, callbacks ...train.Callback) (loop train.Loop, estimate *tensor.Dense) {
	estimate, solver := tensors.Zeros(tensor.Float32, 1), &graph.SGD{Rate: 0.1, Momentum: 0.5}
	return train.Loop{
		Name: "mean", Epochs: 3, Batch: 10, Dtype: tensor.Float32, Callbacks: callbacks,
		Data: []datasets.Rows{batch.Generated{Rows: rows, Columns: 1, Fill: func(dst []float32, row int) { dst[0] = float32(row) }}},
		Build: func(b *graph.Builder, inputs gorgonia.Nodes, _ int) train.Step {
			parameter := b.Parameter("estimate", estimate)
			miss := b.Sub(inputs[0], parameter)
			loss := b.Mean(b.Mul(miss, miss))
			return train.Step{Updates: b.Minimize(solver, loss, parameter), Loss: loss}
		},
	}, estimate
}

func TestEachEpochVisitsEveryRowOnceInANewOrder(t *testing.T) {
	var (
		lock    sync.Mutex
		visited []int
	)
	loop, _ := meanFinder(13)
	loop.Data[0] = batch.Generated{Rows: 13, Columns: 1, Fill: func(_ []float32, row int) {
		lock.Lock()
		defer lock.Unlock()
		visited = append(visited, row)
	}}
	kit.OK(t, loop.Run(t.Context()))
	if len(visited) != 3*13 || slices.Equal(visited[:13], visited[13:26]) {
		t.Fatalf("visited %v", visited)
	}
	for epoch := range slices.Chunk(visited, 13) {
		if len(slices.Compact(slices.Sorted(slices.Values(epoch)))) != 13 {
			t.Errorf("an epoch visited %v", epoch)
		}
	}
}

func TestTheLossOfAnEpochIsTheMeanOverItsRows(t *testing.T) {
	histories := map[string][]train.Figures{}
	loop, _ := meanFinder(13, train.Record(histories))
	loop.Build = func(b *graph.Builder, inputs gorgonia.Nodes, _ int) train.Step {
		return train.Step{Loss: b.Mean(inputs[0])}
	}
	loop.Measure = func() (train.Figures, error) { return nil, nil }
	kit.OK(t, loop.Run(t.Context()))
	kit.Near(t, "loss", histories["mean"][2]["loss"], 6, 1e-5)
}

func TestEventsComeInOrder(t *testing.T) {
	var events []train.Event
	loop, _ := meanFinder(13, func(p *train.Progress) error {
		events, p.Stopped = append(events, p.Event), p.Step == 3
		return nil
	})
	kit.OK(t, loop.Run(t.Context()))
	if want := []train.Event{train.Started, train.Stepped, train.EpochEnded, train.Stepped, train.Finished}; !slices.Equal(events, want) {
		t.Errorf("got events %v, want %v", events, want)
	}
}

func TestEarlyStoppingKeepsTheBestEpoch(t *testing.T) {
	loop, estimate := meanFinder(13, train.EarlyStopping("score", 2))
	scores, estimates := []float64{3, 4, 1, 2, 1, 0}, []float64{}
	loop.Epochs, loop.Measure = len(scores), func() (train.Figures, error) {
		estimates = append(estimates, kit.Values(estimate)...)
		return train.Figures{"score": scores[len(estimates)-1]}, nil
	}
	kit.OK(t, loop.Run(t.Context()))
	kit.Near(t, "epochs", float64(len(estimates)), 5, 0)
	kit.Close(t, "the estimate", kit.Values(estimate), estimates[2:3], 0)
}

func TestALoopResumes(t *testing.T) {
	kit.Resumes(t, func(ctx context.Context, callback train.Callback) ([]float64, error) {
		loop, estimate := meanFinder(23, callback)
		err := loop.Run(ctx)
		return kit.Values(estimate), err
	})
}

func TestSchedules(t *testing.T) {
	at := func(s train.Schedule) []float64 { return []float64{s(0), s(1.0 / 3), s(1)} }
	kit.Close(t, "constant", at(train.Constant), []float64{1, 1, 1}, 0)
	kit.Close(t, "linear", at(train.Linear), []float64{1, 2.0 / 3, 0}, 1e-12)
	kit.Close(t, "cosine", at(train.Cosine), []float64{1, 0.75, 0}, 1e-12)
}

func TestDivergenceIsNeverASuccess(t *testing.T) {
	// After the given step, the estimate is knocked to a value; training may then stop at once.
	knocked := func(step int, value float64, stop bool) error {
		loop, estimate := meanFinder(30)
		loop.Callbacks = []train.Callback{func(p *train.Progress) error {
			if p.Step == step {
				tensors.Write(estimate, []float64{value})
				p.Stopped = stop
			}
			return nil
		}}
		err := loop.Run(t.Context())
		if !errors.Is(err, train.ErrDiverged) {
			t.Errorf("got error %v, want ErrDiverged", err)
		}
		return err
	}
	kit.Refused(t,
		kit.Says("epoch 2: the loss is NaN", knocked(4, kit.NaN, false)),
		kit.Says(`"estimate" reached`, knocked(1, 1e6, false)),
		kit.Says("the loss rose", knocked(1, 5000, false)),
		kit.Says(`"estimate" reached NaN`, knocked(1, kit.NaN, true)),
	)
}

func TestMistakesGiveErrorsThatNameTheCause(t *testing.T) {
	changed := func(change func(*train.Loop)) error {
		loop, _ := meanFinder(13)
		change(&loop)
		return loop.Run(t.Context())
	}
	with := func(callback train.Callback) error {
		return changed(func(l *train.Loop) { l.Callbacks = []train.Callback{callback} })
	}
	restoring := func(s train.State) error { return with(func(p *train.Progress) error { return p.Restore(s) }) }
	loop, _ := meanFinder(13)
	var noContext context.Context
	kit.Refused(t,
		kit.Says("mean: context canceled", loop.Run(kit.Cancelled())),
		kit.Says("context is nil", loop.Run(noContext)),
		kit.Says("Batch", changed(func(l *train.Loop) { l.Batch = 0 })),
		kit.Says("data is nil", changed(func(l *train.Loop) { l.Data[0] = nil })),
		kit.Says("targets have 5", changed(func(l *train.Loop) { l.Data = append(l.Data, kit.Repeated(5, 1)) })),
		kit.Says("broken reader", changed(func(l *train.Loop) { l.Data[0] = kit.Panicking(5, 1) })),
		kit.Says("disk full", with(func(*train.Progress) error { return errors.New("disk full") })),
		kit.Says("panicked: oops", with(func(*train.Progress) error { panic("oops") })),
		kit.Says(`follows "accuracy"`, with(train.EarlyStopping("accuracy", 1))),
		kit.Says("does not fit", restoring(train.State{Step: 99})),
		kit.Says(`has no "estimate`, restoring(train.State{})),
	)
}

func ExampleLog() {
	loop := train.Loop{
		Name: "average", Epochs: 2, Batch: 2, Dtype: tensor.Float32,
		Data: []datasets.Rows{datasets.Matrix{Values: []float32{1, 2, 6}, Columns: 1}},
		Build: func(b *graph.Builder, inputs gorgonia.Nodes, _ int) train.Step {
			return train.Step{Loss: b.Mean(inputs[0])}
		},
		Callbacks: []train.Callback{train.Log(os.Stdout)},
	}
	if err := loop.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// average, epoch 1 of 2: loss 3
	// average, epoch 2 of 2: loss 3
}
