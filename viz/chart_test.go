package viz

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/plotter"

	"github.com/dbn/dbn/datasets"
)

func TestPlotsHaveTitlesLabelsAndLegends(t *testing.T) {
	wantTexts(t, must(Curves("Loss", "epoch", "nats", Series{Name: "train", Y: []float64{30, 10}})),
		"Loss", "epoch", "nats", "train", "1", "2")
	wantTexts(t, must(Histogram("Weights", "weight", Sample{"W", []float32{1, 2, nan}})),
		"Weights", "weight", "% of values", "W (1 not finite)")
	wantTexts(t, must(Confusion("Test", [][]int{{71, 13}, {0, 58}}, []string{"cat", "dog"})),
		"Test", "actual class", "predicted class", "share of class", "cat", "dog", "71", "13", "58")
	wantTexts(t, must(Codes("Codes", matrix(3, 1, 1, 1, 2, 2, 2), []int{1, datasets.Unlabelled}, []string{"cat", "dog"})),
		"Codes", "component 1 (100% of variance)", "component 2 (0% of variance)", "dog", "no label")
}

func TestDegenerateDataStillDraws(t *testing.T) {
	pictures := []Picture{
		must(Confusion("Title", [][]int{{0, 0}, {0, 0}}, nil)),
		must(Codes("Title", datasets.NewMatrix(5, 40), nil, nil)),
		must(Codes("Title", matrix(3, 1, 2, 3), nil, nil)),
		must(Codes("Title", matrix(1, 1, nan, 3), nil, nil)),
		must(Histogram("Title", "", Sample{Values: []float32{7, 7}}, Sample{})),
		must(Histogram("Title", "", Sample{Values: []float32{-math.MaxFloat32, math.MaxFloat32}})),
	}
	for _, y := range [][]float64{{0}, {5, 5}, {1, 1 + 1e-15}, {5e-324, 0}, {-1e300, 1e300}, {1, math.Inf(1), math.MaxFloat64}} {
		pictures = append(pictures, must(Curves("Title", "", "", Series{Y: y}, Series{})))
	}
	for _, p := range pictures {
		wantTexts(t, p, "Title")
	}
}

func TestLongLegendSaysWhatItLeavesOut(t *testing.T) {
	series := slices.Repeat([]Series{{Y: []float64{1}}}, 40)
	wantTexts(t, must(Curves("", "", "", series...)), "(15)", "and 25 more")
}

func TestTicksAreRoundAndDistinct(t *testing.T) {
	for over, want := range map[span][]string{
		{0.9, 3.1}:       {"1.0", "1.5", "2.0", "2.5", "3.0"},
		{-0.025, 0.021}:  {"-0.02", "-0.01", "0.00", "0.01", "0.02"},
		{99.5, 133}:      {"100", "105", "110", "115", "120", "125", "130"},
		{0.5e-9, 5.2e-9}: {"1e-09", "2e-09", "3e-09", "4e-09", "5e-09"},
	} {
		var got []string
		for _, tick := range (roundTicks{}).Ticks(over.low, over.high) {
			got = append(got, tick.Label)
		}
		if !slices.Equal(got, want) {
			t.Errorf("over %v: got %q, want %q", over, got, want)
		}
	}
}

func TestCurveBreaksAtANaN(t *testing.T) {
	got := Series{Y: []float64{5, 4, math.NaN(), 2}}.stretches()
	if want := []plotter.XYs{{{X: 1, Y: 5}, {X: 2, Y: 4}}, {{X: 4, Y: 2}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBinsHoldEveryFiniteValue(t *testing.T) {
	got, counted := percentsByBin([]float32{0, 0.5, nan, 1, 3}, span{0, 3}, 3)
	if want := []float64{50, 25, 25}; !slices.Equal(got, want) || counted != 4 {
		t.Errorf("got %v of %d, want %v of 4", got, counted, want)
	}
}

func TestConfusionHasActualClassesDownTheSide(t *testing.T) {
	picture := decoded(t, must(Confusion("", [][]int{{0, 9}, {0, 0}}, nil)))
	size := picture.Bounds().Size()
	if got := picture.At(size.X/2, size.Y/4); got != shareColour(1) {
		t.Errorf("the top right cell is %v, want %v", got, shareColour(1))
	}
}

func TestPrincipalPlaneAgreesWithAFullDecomposition(t *testing.T) {
	const rows, width = 200, 40
	x := mat.NewDense(rows, width, nil)
	for i, v := range noise(rows, width).Values {
		x.Set(i/width, i%width, 5+float64(v)/math.Sqrt(float64(1+i%width)))
	}
	var exact stat.PC
	if !exact.PrincipalComponents(x, nil) {
		t.Fatal("no decomposition")
	}
	var directions, want mat.Dense
	exact.VectorsTo(&directions)
	want.Mul(x, &directions)
	variances := exact.VarsTo(nil)

	scores, shares, err := principalPlane(x)
	if err != nil {
		t.Fatal(err)
	}
	for i, share := range shares {
		correlation := stat.Correlation(mat.Col(nil, i, scores), mat.Col(nil, i, &want), nil)
		if wantShare := variances[i] / floats.Sum(variances); math.Abs(correlation) < 0.9999 || math.Abs(share-wantShare) > 1e-4 {
			t.Errorf("component %d: correlation %v and share %v, want ±1 and %v", i+1, correlation, share, wantShare)
		}
	}
}
