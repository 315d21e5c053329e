package finetune_test

import (
	"errors"
	"math"
	"testing"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/train"
)

// tooLate shows that a mistake is found before any training.
var tooLate = []train.Callback{func(*train.Progress) error { return errors.New("too late") }}

func changedBars(change func(*datasets.Set)) *datasets.Set {
	set := datasets.Bars(2, 1)
	change(set)
	return set
}

func withRows(rows datasets.Rows) *datasets.Set {
	return changedBars(func(s *datasets.Set) { s.Rows = rows })
}

func threeClasses() *datasets.Set {
	return changedBars(func(s *datasets.Set) { s.Classes = []string{"a", "b", "c"} })
}

func TestMistakesInDataAndSettingsAreNamed(t *testing.T) {
	type settings = finetune.Settings
	stack := kit.Stack(6, 3)
	classify := func(data *datasets.Set, s settings) error {
		s.Callbacks = tooLate
		return kit.ErrorOf(finetune.Classifier(t.Context(), stack, data, s))
	}
	regress := func(targets datasets.Rows) error {
		return kit.ErrorOf(finetune.Regressor(t.Context(), stack, &datasets.Set{Rows: bars.Rows, Targets: targets}, settings{}))
	}
	kit.Refused(t,
		kit.Says("no layers", kit.ErrorOf(finetune.Classifier(t.Context(), nil, bars, settings{}))),
		kit.Says("data is nil", classify(nil, settings{})),
		kit.Says("2 columns, but the net takes 6", classify(withRows(kit.Repeated(2, 0, 1)), settings{})),
		kit.Says("column 5", classify(withRows(kit.Repeated(2, 0, 0, 0, 0, 0, kit.NaN)), settings{})),
		kit.Says("broken reader", classify(withRows(kit.Panicking(2, 6)), settings{})),
		kit.Says("0 labels", classify(prices(), settings{})),
		kit.Says("row 1 has label 7", classify(changedBars(func(s *datasets.Set) { s.Labels[1] = 7 }), settings{})),
		kit.Says("no row has a label", classify(changedBars(func(s *datasets.Set) { s.Labels = []int{-1, -1} }), settings{})),
		kit.Says("validation rows: there are 3", classify(bars, settings{Validation: threeClasses()})),
		kit.Says("Dropout is 1", classify(bars, settings{Dropout: 1})),
		kit.Says("optimizer 5", classify(bars, settings{Optimizer: 5})),
		kit.Says("LayerRates", classify(bars, settings{LayerRates: []float64{kit.NaN}})),
		kit.Says("1 layer rates", classify(bars, settings{LayerRates: []float64{1}})),
		kit.Says("1 class weights", classify(bars, settings{ClassWeights: []float64{1}})),
		kit.Says("every layer is frozen", classify(bars, settings{Frozen: 2})),
		kit.Says("3 layers are to be frozen", classify(bars, settings{Frozen: 3})),
		kit.Says("row of Targets", regress(nil)),
		kit.Says("targets: reading the data panicked", regress(kit.Panicking(100, 1))),
		kit.Says("+Inf", regress(kit.Repeated(100, math.Inf(1)))),
		kit.Says("holds 255", kit.ErrorOf(finetune.Autoencoder(t.Context(), stack, withRows(kit.Repeated(2, 0, 0, 0, 0, 0, 255)), settings{}))),
		kit.Says("context canceled", kit.ErrorOf(finetune.Classifier(kit.Cancelled(), stack, bars, settings{}))),
		kit.Says("backprop: training diverged", kit.ErrorOf(finetune.Regressor(t.Context(), stack, prices(), settings{Optimizer: finetune.SGD, Rate: 100}))),
	)
}

func TestMistakesInAHeadAreNamed(t *testing.T) {
	with := func(head finetune.Head) error {
		return finetune.Backprop(t.Context(), kit.Must(finetune.Lift(kit.Stack(6, 3))), head, bars, finetune.Settings{})
	}
	withTargets := func(targets func() datasets.Rows) error {
		return with(finetune.Head{
			Loss:    func(b *graph.Builder, pass finetune.Pass) *graph.Node { return b.RowSums(pass.Forward(pass.Inputs)) },
			Targets: func(set *datasets.Set) (*datasets.Set, datasets.Rows, error) { return set, targets(), nil },
		})
	}
	kit.Refused(t,
		kit.Says("no Loss", with(finetune.Head{})),
		kit.Says("Loss panicked: oops", with(finetune.Head{Loss: func(*graph.Builder, finetune.Pass) *graph.Node { panic("oops") }})),
		kit.Says("one column", with(finetune.Head{Loss: func(_ *graph.Builder, p finetune.Pass) *graph.Node { return p.Forward(p.Inputs) }})),
		kit.Says("Targets panicked: oops", withTargets(func() datasets.Rows { panic("oops") })),
		kit.Says("targets: the data is nil", withTargets(func() datasets.Rows { return nil })),
		kit.Says("targets: row 0", withTargets(func() datasets.Rows { return kit.Repeated(100, kit.NaN) })),
		kit.Says("targets have 5", withTargets(func() datasets.Rows { return kit.Repeated(5, 1) })),
	)
}

func TestMistakesInUpDownAreNamed(t *testing.T) {
	type settings = finetune.UpDownSettings
	tune := func(stack layers.Stack, data *datasets.Set, s settings) error {
		s.Callbacks = tooLate
		return kit.ErrorOf(finetune.UpDown(t.Context(), stack, data, s))
	}
	stack := kit.Labelled(2, 6, 3, 3)
	kit.Refused(t,
		kit.Says("no layers", tune(nil, bars, settings{})),
		kit.Says("data is nil", tune(stack, nil, settings{})),
		kit.Says("whole stack", tune(kit.Untied(kit.Stack(6, 3, 3))[:1], bars, settings{})),
		kit.Says("holds 255", tune(stack, withRows(kit.Repeated(2, 0, 0, 0, 0, 0, 255)), settings{})),
		kit.Says("3 classes, but there are 2", tune(stack, threeClasses(), settings{})),
		kit.Says("validation rows: the data has 1 columns", tune(stack, bars, settings{Validation: withRows(kit.Repeated(2, 0))})),
		kit.Says("GibbsSteps", tune(stack, bars, settings{GibbsSteps: []int{3, 0}})),
	)
}
