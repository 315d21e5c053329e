package layers_test

import (
	"fmt"
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/exact"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

func TestAStackPassesMeansUpAndDown(t *testing.T) {
	stack, x := kit.Untied(kit.Stack(4, 3, 2)), []float64{1, 0, 0.5, 1}
	lower, upper := exact.Of(stack[0]), exact.Of(stack[1])
	top := upper.Up(lower.Up(x).Mean()).Mean()
	kit.Close(t, "Transform", kit.Flat(kit.Must(stack.Transform(kit.Matrix(x)))), top, 1e-5)
	kit.Close(t, "Reconstruct", kit.Flat(kit.Must(stack.Reconstruct(kit.Matrix(x)))), lower.Down(upper.Down(top).Mean()).Mean(), 1e-5)
}

func TestFiltersAreWeightsMultipliedDown(t *testing.T) {
	stack := kit.Labelled(2, 2, 2, 1)
	tensors.Write(stack[0].Weights, []float64{1, 2, 3, 4})
	tensors.Write(stack[1].Weights, []float64{10, 1, 7, 7})
	kit.Close(t, "filters", kit.Flat(kit.Must(stack.Filters())), []float64{12, 34}, 0)
}

func TestEachRowGetsTheSameAnswerAmongAnyNumber(t *testing.T) {
	stack := kit.Labelled(3, 6, 19, 5)
	net := layers.Net{kit.Must(layers.NewDense(kit.Binary(6), kit.Binary(19), 1)), kit.Must(layers.NewDense(kit.Binary(19), layers.Softmax().Of(3), 2))}
	rows := datasets.Collect(datasets.Bars(700, 1))
	for _, predict := range []func(datasets.Rows) (datasets.Matrix, error){net.Predict, stack.Predict, stack.Transform, stack.Reconstruct} {
		all := kit.Flat(kit.Must(predict(rows)))
		for _, count := range []int{1, 7, 101} {
			got := kit.Flat(kit.Must(predict(datasets.Matrix{Values: rows.Values[(700-count)*6:], Columns: 6})))
			kit.Close(t, fmt.Sprint(count, " rows"), got, all[len(all)-len(got):], 0)
		}
	}
}

func TestMistakesGiveErrorsThatNameTheCause(t *testing.T) {
	stack, row := kit.Stack(2, 3), kit.Repeated(1, 0, 1)
	newRBM := func(visible layers.Layer, spread float64) error {
		return kit.ErrorOf(layers.NewRBM(visible, kit.Binary(1<<20), spread, 0))
	}
	transform := func(s layers.Stack, rows datasets.Rows) error { return kit.ErrorOf(s.Transform(rows)) }
	withMean := func(mean layers.Formula) error {
		units := layers.Bernoulli()
		units.Name, units.Mean = "mine", mean
		return transform(layers.Stack{kit.RBM(kit.Binary(2), units.Of(2), 1)}, row)
	}
	changed := func(change func(*layers.RBM)) error {
		rbm := stack[0].Clone()
		change(rbm)
		return rbm.Validate()
	}
	kit.Refused(t,
		kit.Says("no units", newRBM(nil, 1)),
		kit.Says("-1 units", newRBM(layers.Gaussian(1).Of(-1), 1)),
		kit.Says("log_sigma", newRBM(layers.Gaussian(0).Of(1), 1)),
		kit.Says("needs a Name", newRBM(layers.Units{}.Of(1), 1)),
		kit.Says("use fewer units", newRBM(kit.Binary(1<<20), 1)),
		kit.Says("spread", newRBM(kit.Binary(1), kit.NaN)),
		kit.Says("the weights", changed(func(r *layers.RBM) { r.Weights = tensors.Transposed(r.Weights) })),
		kit.Says("the hidden bias", changed(func(r *layers.RBM) { r.HiddenBias = nil })),
		kit.Says("the generative weights", changed(func(r *layers.RBM) { r.Generative = r.Weights })),
		kit.Says("softmax group", changed(func(r *layers.RBM) { r.Labelled = true })),
		kit.Says("no layers", transform(nil, row)),
		kit.Says("RBM is nil", transform(layers.Stack{nil}, row)),
		kit.Says("layer 2 takes 2 values", transform(layers.Stack{stack[0], stack[0]}, row)),
		kit.Says("only the top", transform(append(kit.Labelled(2, 2, 2), stack[0]), row)),
		kit.Says("data is nil", transform(stack, nil)),
		kit.Says("rows of 2 values", transform(stack, kit.Repeated(1, 0, 1, 0))),
		kit.Says("row 0, column 1", transform(stack, kit.Repeated(1, 0, kit.NaN))),
		kit.Says("broken reader", transform(stack, kit.Panicking(1, 2))),
		kit.Says("no labels", kit.ErrorOf(stack.Predict(row))),
		kit.Says("no layers", kit.ErrorOf(layers.Net{}.Predict(row))),
		kit.Says("layer 1: it is nil", kit.ErrorOf(layers.Net{nil}.Predict(row))),
		kit.Says("data is nil", kit.Binary(2).CheckRange(nil)),
		kit.Says("broken reader", kit.Binary(2).CheckRange(kit.Panicking(1, 2))),
		kit.Says("column 1 holds 255", kit.Binary(2).CheckRange(kit.Repeated(1, 0, 255))),
		kit.Says("mine units panicked: oops", withMean(func(*graph.Builder, *graph.Node, gorgonia.Nodes) *graph.Node { panic("oops") })),
		kit.Says("mine units gave no node", withMean(func(*graph.Builder, *graph.Node, gorgonia.Nodes) *graph.Node { return nil })),
	)
}
