package datasets

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// mentions checks that there is an error, and that it has all the words.
func mentions(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got error %v, want one that mentions %q", err, word)
		}
	}
}

// numbered returns a set whose one feature is the row number.
func numbered(labels ...int) *Set {
	rows := NewMatrix(len(labels), 1)
	for i := range labels {
		rows.Values[i] = float32(i)
	}
	return &Set{Rows: rows, Labels: labels, Classes: []string{"a", "b", "c"}}
}

func classSizes(s *Set) []int {
	sizes := make([]int, len(s.Classes))
	for _, label := range s.Labelled().Labels {
		sizes[label]++
	}
	return sizes
}

func unevenSet() *Set {
	return numbered(slices.Concat(slices.Repeat([]int{0, 0, 0, 1, Unlabelled}, 10), []int{2})...)
}

func TestSplitIsStratified(t *testing.T) {
	rest, held := unevenSet().Split(0.2, 1)
	equal(t, classSizes(held), 6, 2, 0)
	equal(t, classSizes(rest), 24, 8, 1)
	all := append(Collect(rest).Values, Collect(held).Values...)
	slices.Sort(all)
	equal(t, all, Collect(unevenSet()).Values...)
}

func TestSplitWithoutLabels(t *testing.T) {
	set := &Set{Rows: unevenSet().Rows}
	for share, want := range map[float64]int{0: 0, -1: 0, math.NaN(): 0, 0.001: 1, 0.2: 10, 1: 50, 7: 50} {
		if _, held := set.Split(share, 1); held.Len() != want {
			t.Errorf("share %v held %d rows, want %d", share, held.Len(), want)
		}
	}
}

func TestKeepLabels(t *testing.T) {
	set := unevenSet()
	few, err := set.KeepLabels(9, 1)
	check(t, err)
	equal(t, classSizes(few), 4, 4, 1)
	equal(t, classSizes(set), 30, 10, 1)
	equal(t, []string{few.String()}, "51 rows × 1 feature, 3 classes, 9 labelled")

	_, err = set.KeepLabels(42, 1)
	mentions(t, err, "only 41")
	_, err = set.KeepLabels(2, 1)
	mentions(t, err, "at least 3")

	few, err = (&Set{Rows: set.Rows, Targets: set.Rows}).KeepLabels(5, 1)
	check(t, err)
	equal(t, []int{few.Len(), few.Labelled().Len()}, 51, 5)
	equal(t, Collect(few.Labelled()).Values, Collect(few.Labelled().Targets).Values...)
}

func TestViews(t *testing.T) {
	part := numbered(0, 1, 2, 0).Subset([]int{3, 2, 1}).Subset([]int{2, 0})
	equal(t, Collect(part).Values, 1, 3)
	equal(t, part.Labels, 1, 0)
	equal(t, Means(part), 2)
	equal(t, Collect(Threshold(Matrix{[]float32{0.2, 0.5, 0.51, 3}, 2})).Values, 0, 0, 1, 1)
}

func TestHashFollowsContent(t *testing.T) {
	set := numbered(0, 1, 2)
	if set.Hash() != set.Subset([]int{0, 1, 2}).Hash() {
		t.Error("a view of every row has another hash")
	}
	changed := numbered(0, 1, 2)
	changed.Rows.(Matrix).Values[2] = 2.0001
	for _, other := range []*Set{changed, numbered(0, 1, 1), set.Subset([]int{1, 0, 2})} {
		if other.Hash() == set.Hash() {
			t.Errorf("%v has the same hash", Collect(other).Values)
		}
	}
}

func TestAdapters(t *testing.T) {
	grid := func() *tensor.Dense {
		return tensor.New(tensor.WithShape(3, 4), tensor.WithBacking(tensor.Range(tensor.Float64, 0, 12)))
	}
	values := func(src tensor.Tensor, err error) []float32 {
		check(t, err)
		m, err := FromTensor(src)
		check(t, err)
		return m.Values
	}
	equal(t, values(grid().Slice(tensor.S(1, 3), tensor.S(1, 3))), 5, 6, 9, 10)
	equal(t, values(grid().Slice(nil, tensor.S(0, 4, 2))), 0, 2, 4, 6, 8, 10)
	equal(t, values(grid().SafeT()), 0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11)
	for _, shape := range [][]int{{1, 3}, {3, 1}, {3, 1, 1}} {
		line := tensor.New(tensor.WithShape(shape...), tensor.WithBacking([]float32{1, 2, 3}))
		equal(t, values(line, nil), 1, 2, 3)
		equal(t, values(line, line.T()), 1, 2, 3)
	}
	equal(t, values(tensor.New(tensor.WithShape(1, 1), tensor.WithBacking([]float32{7})), nil), 7)
	_, err := FromTensor(tensor.New(tensor.WithShape(2, 2), tensor.Of(tensor.Int)))
	mentions(t, err, "float32")

	equal(t, FromGonum(mat.NewDense(2, 2, []float64{1, 2, 3, 4}).T()).Values, 1, 3, 2, 4)
	_, err = FromSlices([][]float32{{1, 2}, {3}})
	mentions(t, err, "row 1")
}

func TestMNISTSample(t *testing.T) {
	train, test, err := MNISTSample()
	check(t, err)
	equal(t, []string{train.String(), test.String()},
		"10000 rows × 784 features, 10 classes", "2000 rows × 784 features, 10 classes")
	equal(t, []int{train.Labels[0], test.Labels[0]}, 5, 7)
	if first := Collect(train.Subset([]int{0})).Values; slices.Min(first) != 0 || slices.Max(first) != 1 {
		t.Errorf("pixels run from %v to %v", slices.Min(first), slices.Max(first))
	}
}

func TestBars(t *testing.T) {
	bars := Bars(4000, 1)
	equal(t, classSizes(bars), 2000, 2000)
	var left []int
	for row := 0; row < bars.Len(); row += 2 {
		left = append(left, row)
	}
	for column, mean := range Means(bars.Subset(left)) {
		if want := []float64{0.9, 0.1}[column/3]; math.Abs(float64(mean)-want) > 0.03 {
			t.Errorf("column %d has mean %v, want %v", column, mean, want)
		}
	}
}
