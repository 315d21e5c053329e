package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// awkwardSizes are 1, primes, and sizes at and one past the edge of a vector, tile, panel or slab.
var awkwardSizes = []int{1, 2, 3, 5, 6, 7, 8, 9, 13, 16, 17, 25, 31, 33, 64, 65, 101, 129, 263, 513}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

const guard = -12345

// guarded is a matrix with guard values before it, after it and between its rows.
type guarded struct {
	Matrix[float32]
	all []float32
}

func newGuarded(r *rand.Rand, rows, cols int, value func() float32) guarded {
	const margin = 40
	stride := cols + pick(r, 0, 0, 3)
	all := slices.Repeat([]float32{guard}, 2*margin+rows*stride)
	end := margin + (rows-1)*stride + cols
	g := guarded{Matrix[float32]{all[margin:end:end], rows, cols, stride}, all}
	for i := range rows {
		for j := range cols {
			g.Row(i)[j] = value()
		}
	}
	return g
}

// values returns the elements, after checking that no guard was touched.
func (g guarded) values(t *testing.T) (values []float32) {
	t.Helper()
	guards := 0
	for _, x := range g.all {
		if x == guard {
			guards++
		}
	}
	if want := len(g.all) - g.Rows*g.Cols; guards != want {
		t.Fatalf("%d×%d: %d guard values are left, want %d", g.Rows, g.Cols, guards, want)
	}
	for i := range g.Rows {
		values = append(values, g.Row(i)...)
	}
	return values
}

func normals(r *rand.Rand, density float64) func() float32 {
	return func() float32 { return where(r.Float64() < density, float32(r.NormFloat64())) }
}

// agree runs compute on every instruction set. The assembly sets must give the same bits, and be
// within the tolerance of the portable twin.
func agree(t *testing.T, tolerance float64, compute func() []float32) {
	t.Helper()
	defer func(set *instructionSet[float32]) { set32 = set }(set32)
	var twin, first []float32
	for _, set32 = range testedSets {
		got := compute()
		switch {
		case twin == nil:
			twin = got
		case first == nil:
			first = got
			near(t, got, twin, tolerance)
		default:
			near(t, got, first, 0)
		}
	}
}

var testedSets = supported()

func near(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", set32.name, len(got), len(want))
	}
	for i := range want {
		g, w := float64(got[i]), float64(want[i])
		if g != w && (!math.IsNaN(g) || !math.IsNaN(w)) && !(math.Abs(g-w) <= tolerance*(1+math.Abs(w))) {
			t.Fatalf("%s: value %d is %v, want %v", set32.name, i, g, w)
		}
	}
}
