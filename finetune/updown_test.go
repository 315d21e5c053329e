package finetune_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/train"
)

func upDown(stack layers.Stack, data *datasets.Set, s finetune.UpDownSettings) kit.Training {
	return func(ctx context.Context, callback train.Callback) ([]float64, error) {
		s.Callbacks = []train.Callback{callback}
		tuned, err := finetune.UpDown(ctx, stack, data, s)
		return kit.Parameters(tuned...), err
	}
}

func TestAnUpDownStepAveragesToTheWakeAndSleepRules(t *testing.T) {
	const rows = 20_000
	stack, v := kit.Untied(kit.Stack(3, 2, 2)), []float64{1, 0, 1}
	kit.Scale(5, stack[0].Weights) // so that recognising a mean differs from recognising a draw
	lower, top := exact.Of(stack[0]), exact.Of(stack[1])
	deltaRule := func(given, wanted, predicted []float64) []float64 {
		miss := floats.SubTo(make([]float64, len(wanted)), wanted, predicted)
		return append(exact.Outer(given, miss), miss...)
	}
	awake := lower.Up(v)
	asleep := awake.Then(top.Up).Then(top.Down)
	wake := awake.Expect(func(h []float64) []float64 { return deltaRule(h, v, lower.Down(h).Mean()) })
	sleep := asleep.Expect(func(h []float64) []float64 {
		dream := lower.Down(h).Mean()
		return deltaRule(dream, h, lower.Up(dream).Mean())
	})
	contrast := top.Statistics(awake)
	floats.Sub(contrast, top.Statistics(asleep))

	s := finetune.UpDownSettings{Epochs: 1, Batch: rows, Rate: 1, Decay: train.Zero, GibbsSteps: []int{1}}
	step := kit.Parameters(kit.Must(finetune.UpDown(t.Context(), stack, &datasets.Set{Rows: kit.Repeated(rows, v...)}, s))...)
	floats.Sub(step, kit.Parameters(stack...))
	kit.Close(t, "the step", step, slices.Concat(sleep[:6], wake[6:], sleep[6:], wake[:6], contrast), kit.Sigmas/math.Sqrt(rows))
}

func TestUpDownRaisesTheBound(t *testing.T) {
	stack, data := kit.Stack(6, 4, 3, 3), exact.Empirical(bars)
	tuned := kit.Must(finetune.UpDown(t.Context(), stack, bars, finetune.UpDownSettings{Epochs: 60, Batch: 20, Rate: 0.3}))
	kit.Below(t, "the bound", exact.Bound(stack, data)+1, exact.Bound(tuned, data))
	kit.Below(t, "independent units", -4.16, exact.Bound(tuned, data))
}

func TestUpDownLowersTheErrorOfALabelJointStack(t *testing.T) {
	stack, held, histories := kit.Labelled(2, 6, 5, 5), datasets.Bars(100, 2), map[string][]train.Figures{}
	tuned := kit.Must(finetune.UpDown(t.Context(), stack, kit.Must(bars.KeepLabels(80, 1)), finetune.UpDownSettings{
		Epochs: 60, Batch: 20, Rate: 0.3, Validation: held, Callbacks: []train.Callback{train.Record(histories)},
	}))
	_, before := score(kit.Must(stack.Predict(held)), held.Labels)
	loss, after := score(kit.Must(tuned.Predict(held)), held.Labels)
	kit.Below(t, "the error", after, min(before, 0.1))
	last := histories["up-down"][59]
	kit.Close(t, "the last figures", []float64{last["validation_loss"], last["validation_error"]}, []float64{loss, after}, 1e-5)
}

func TestUpDownLengthensItsChainInStages(t *testing.T) {
	var sizes []int
	run := upDown(kit.Stack(6, 3, 2), bars, finetune.UpDownSettings{Epochs: 4, Batch: bars.Len(), GibbsSteps: []int{1, 3}})
	kit.Must(run(t.Context(), func(p *train.Progress) error {
		if p.Event == train.EpochEnded {
			sizes = append(sizes, len(p.Program.Graph().AllNodes()))
		}
		return nil
	}))
	if sizes[0] != sizes[1] || sizes[1] >= sizes[2] || sizes[2] != sizes[3] {
		t.Errorf("the epochs ran graphs of %v nodes", sizes)
	}
}

func TestUpDownResumes(t *testing.T) {
	s := finetune.UpDownSettings{Epochs: 3, Batch: 10, GibbsSteps: []int{1, 2}, Validation: datasets.Bars(4, 2)}
	kit.Resumes(t, upDown(kit.Labelled(2, 6, 3, 3, 2), datasets.Bars(13, 1), s))
}
