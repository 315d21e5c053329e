package model

import (
	"math"
	"slices"
	"sync"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/evaluate"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/layers"
)

func TestKinds(t *testing.T) {
	deep, shallow := stackOf(6, 5, 4), stackOf(6, 5)
	for want, m := range map[string]*Model{
		"features 6-5-4":     {Stack: deep},
		"features 6-5":       {Stack: deep, Net: must(finetune.Lift(deep[:1]))},
		"classifier 6-5-4-2": labelJoint(),
		"classifier 6-5-6":   headed(shallow, layers.Softmax().Of(6)),
		"regressor 6-5-6":    headed(shallow, layers.Linear().Of(6)),
		"autoencoder 6-5":    {Stack: shallow, Net: must(finetune.Unroll(shallow))},
		"autoencoder 6-5-4":  {Stack: deep, Net: must(finetune.Unroll(deep))},

		"invalid model: the model's stack: the stack has no layers": {},
	} {
		if m.String() != want {
			t.Errorf("got %v, want %s", m, want)
		}
	}
}

func TestTheSchemaTellsAClassifierFromAnAutoencoderOfItsShape(t *testing.T) {
	choice := layers.Softmax().Of(2)
	m := headed(layers.Stack{must(layers.NewRBM(choice, binary(3), 1, 0))}, choice)
	if m.Schema = datasets.Bars(2, 0).Schema; m.Kind() != Classifier {
		t.Errorf("got %s", m.Kind())
	}
}

func TestAnswersAreThoseOfTheLayers(t *testing.T) {
	rows := datasets.Bars(7, 1)
	m := barsClassifier()
	m.Net[0].Bias.Float32s()[0] = 3 // as backprop would, so that the net differs from the stack
	wantClose(t, must(m.Predict(rows)).Values, must(m.Net.Predict(rows)).Values)
	wantClose(t, must(m.Transform(rows, 0)).Values, must(m.Net[:2].Predict(rows)).Values)
	wantClose(t, must(m.Transform(rows, 1)).Values, must(m.Net[:1].Predict(rows)).Values)
	wantClose(t, must(m.Reconstruct(rows)).Values, must(m.Stack.Reconstruct(rows)).Values)

	m = &Model{Stack: m.Stack, Tuned: labelJoint().Stack}
	wantClose(t, must(m.Predict(rows)).Values, must(m.Tuned.Predict(rows)).Values)
	wantClose(t, must(m.Transform(rows, 0)).Values, must(m.Tuned.Transform(rows)).Values)

	m = &Model{Stack: m.Stack, Net: must(finetune.Unroll(m.Stack))}
	m.Net[1].Bias.Float32s()[0] = 3
	wantClose(t, must(m.Transform(rows, 0)).Values, must(m.Net[:2].Predict(rows)).Values)
	wantClose(t, must(m.Reconstruct(rows)).Values, must(m.Net.Predict(rows)).Values)
}

func TestARowGetsOneAnswerInAnyBatch(t *testing.T) {
	m, rows := barsClassifier(), datasets.Collect(datasets.Bars(101, 1))
	all := must(m.Predict(rows))
	for _, n := range []int{0, 1, 7} {
		some := must(m.Predict(datasets.Matrix{Values: rows.Values[:6*n], Columns: 6}))
		if wantClose(t, some.Values, all.Values[:2*n]); some.Columns != 2 {
			t.Errorf("%d rows give %d columns", n, some.Columns)
		}
	}
}

func TestRecordsByName(t *testing.T) {
	m := headed(stackOf(2, 3), layers.Linear().Of(1))
	scaled := must(m.Predict(datasets.Matrix{Values: []float32{0.5, 0.25}, Columns: 2})).Values[0]
	wantClose(t, []float32{must(m.PredictRecord(map[string]any{"x1": 0.5, "x2": "0.25"})).Targets["y1"]}, []float32{scaled})

	m.Schema = &datasets.Schema{Named: true, Scaling: datasets.ScaleStandard, Kind: datasets.KindReal, Columns: []datasets.Column{
		{Name: "area", Role: datasets.RoleNumber, Offset: 100, Scale: 20},
		{Name: "age", Role: datasets.RoleNumber, Scale: 40, Fill: 10},
		{Name: "price", Role: datasets.RoleTarget, Offset: 200_000, Scale: 1000},
	}}
	got := must(m.PredictRecord(map[string]any{"age": nil, "area": 110, "unused": true}))
	wantClose(t, []float32{got.Targets["price"]}, []float32{200_000 + 1000*scaled})
	_, err := m.PredictRecord(map[string]any{"area": 110})
	wantError(t, err, `lacks column "age"`)
}

func TestManyGoroutines(t *testing.T) {
	m, rows := barsClassifier(), datasets.Bars(8, 1)
	want := must(m.Net.Predict(rows))
	var group sync.WaitGroup
	for row := range rows.Len() {
		group.Go(func() {
			for range 10 {
				wantClose(t, must(m.Predict(rows.Subset([]int{row}))).Values, want.Row(row))
			}
		})
	}
	group.Wait()
}

func TestGraphsAreKeptBetweenCalls(t *testing.T) {
	m := barsClassifier()
	if first := must(m.current()); first != must(m.current()) {
		t.Error("an unchanged model lost its graphs")
	}
}

func TestChangesAfterAFirstCallAreSeen(t *testing.T) {
	rows := datasets.Bars(3, 1)
	for name, change := range map[string]func(*Model){
		"a weight": func(m *Model) { m.Net[0].Weights.Float32s()[0] += 5 },
		"a tensor": func(m *Model) { m.Net[2].Bias = tensor.New(tensor.WithBacking([]float32{3, 0})) },
		"units":    func(m *Model) { m.Net[0].To[0].Units = layers.Rectified() },
		"a layer":  func(m *Model) { m.Net[2] = must(layers.NewDense(binary(4), layers.Softmax().Of(2), 99)) },
		"the net":  func(m *Model) { m.Net = headed(stackOf(6, 3), layers.Softmax().Of(2)).Net.As(tensor.Float64) },
	} {
		t.Run(name, func(t *testing.T) {
			m := barsClassifier()
			before := must(m.Predict(rows))
			change(m)
			after := must(m.Predict(rows))
			if wantClose(t, after.Values, must(m.Net.Predict(rows)).Values); slices.Equal(before.Values, after.Values) {
				t.Error("the answers did not change")
			}
		})
	}
}

func TestWeightsTrainedInAUsersGraphAreSaved(t *testing.T) {
	m, rows := &Model{Stack: stackOf(6, 4)}, datasets.Collect(datasets.Bars(4, 1))
	before := must(m.Transform(rows, 0))

	g := gorgonia.NewGraph()
	x := gorgonia.NodeFromAny(g, tensor.New(tensor.WithShape(4, 6), tensor.WithBacking(slices.Clone(rows.Values))))
	encoder := m.Stack.In(g)
	must(gorgonia.Grad(must(gorgonia.Mean(must(encoder.Forward(x)))), encoder.Learnables()...))
	check(t, gorgonia.NewTapeMachine(g, gorgonia.BindDualValues(encoder.Learnables()...)).RunAll())
	check(t, gorgonia.NewVanillaSolver(gorgonia.WithLearnRate(5)).Step(gorgonia.NodesToValueGrads(encoder.Learnables())))

	after := must(must(Load(saved(t, m))).Transform(rows, 0))
	wantClose(t, after.Values, must(m.Transform(rows, 0)).Values)
	if after.Values[0] >= before.Values[0] {
		t.Errorf("a step down the mean activity took a unit from %v to %v", before.Values[0], after.Values[0])
	}
}

func TestBadCallsNameTheCause(t *testing.T) {
	m, rows := barsClassifier(), datasets.Bars(2, 1)
	failure := func(_ datasets.Matrix, err error) error { return err }
	wantError(t, failure(m.Predict(nil)), "nil")
	wantError(t, failure(m.Predict(datasets.NewMatrix(1, 5))), "have 5 values, but the model takes 6")
	wantError(t, failure(m.Predict(datasets.Matrix{Values: []float32{0, 0, float32(math.NaN()), 0, 0, 0}, Columns: 6})), "column 2")
	wantError(t, failure(m.Transform(rows, 3)), "from 1 to 2")
	wantError(t, failure((&Model{Stack: m.Stack}).Predict(rows)), "no classes or targets")
	wantError(t, failure((&Model{}).Score(rows)), "no layers")
	wantError(t, failure((*Model)(nil).Reconstruct(rows)), "nil")
	wantError(t, failure((&Model{Stack: stackOf(3, 2), Schema: m.Schema}).Score(rows)), "schema gives 6 values")

	b := graph.NewBuilder(gorgonia.NewGraph(), nil)
	m.Forward(b, b.Input("x", tensor.Float32, 1, 6), -1)
	wantError(t, b.Err(), "no layer -1")

	m.Net[2].Bias.Float32s()[0] = float32(math.NaN())
	wantError(t, failure(m.Predict(rows)), "not finite")
}

func TestScore(t *testing.T) {
	// Free energy rises with the distance from 0, so row i is at percentile i/2.
	rbm := must(layers.NewRBM(layers.Gaussian(1).Of(1), binary(2), 0.001, 0))
	m, train := &Model{Stack: layers.Stack{rbm}}, datasets.NewMatrix(200, 1)
	for i := range train.Values {
		train.Values[i] = float32(i + 1)
	}
	rows := datasets.Matrix{Values: []float32{0, 50.5, 150.5, 1000}, Columns: 1}
	if percentile := must(m.Score(rows)).Row(0)[1]; !math.IsNaN(float64(percentile)) {
		t.Errorf("an uncalibrated model gives percentile %v", percentile)
	}
	check(t, m.Calibrate(train))
	scores, energies := must(must(Load(saved(t, m))).Score(rows)), must(evaluate.FreeEnergies(t.Context(), rbm, rows))
	for i, percentile := range []float32{0, 25, 74.9, 100} {
		wantClose(t, scores.Row(i), []float32{energies.Values[i], percentile})
	}
}

func TestSeen(t *testing.T) {
	counting := func(from, to int) datasets.Matrix {
		rows := datasets.NewMatrix(to-from, 1)
		for i := range rows.Values {
			rows.Values[i] = float32(from + i)
		}
		return rows
	}
	m := &Model{Stack: stackOf(1, 2)}
	m.Remember(counting(0, 100))
	if seen := must(Load(saved(t, m))).Seen(counting(93, 200)); seen != 7 {
		t.Errorf("saw %d rows, want 7", seen)
	}

	m.Remember(counting(0, 150_000))
	all, half, none := m.Seen(counting(0, 4000)), m.Seen(counting(148_000, 152_000)), m.Seen(counting(150_000, 154_000))
	if len(m.fingerprints) != maxFingerprints || all != 4000 || half < 1800 || half > 2200 || none != 0 {
		t.Errorf("%d fingerprints saw %d, %d and %d rows, want 4000, about 2000 and 0", len(m.fingerprints), all, half, none)
	}
}

func BenchmarkPredictOneRow(b *testing.B) {
	m, row := headed(stackOf(784, 500, 500, 2000), layers.Softmax().Of(10)), datasets.NewMatrix(1, 784)
	for i := range 150 {
		row.Values[5*i] = 1
	}
	for b.Loop() {
		must(m.Predict(row))
	}
}
