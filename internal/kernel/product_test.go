package kernel

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
)

func randomTerm(r *rand.Rand, rows, cols int, density float64) Term[float32] {
	return termOf(r, rows, pick(r, awkwardSizes...), cols, normals(r, density), normals(r, 1))
}

func termOf(r *rand.Rand, rows, depth, cols int, a, b func() float32) Term[float32] {
	term := Term[float32]{TransposeA: r.IntN(2) == 0, TransposeB: r.IntN(2) == 0, Scale: pick[float32](r, 1, 1, -0.25)}
	operand := func(rows, cols int, transposed bool, value func() float32) Matrix[float32] {
		if transposed {
			rows, cols = cols, rows
		}
		return newGuarded(r, rows, cols, value).Matrix
	}
	term.A, term.B = operand(rows, depth, term.TransposeA, a), operand(depth, cols, term.TransposeB, b)
	return term
}

func byDefinition(rows, cols int, terms []Term[float32]) []float32 {
	at := func(m Matrix[float32], transposed bool, i, j int) float64 {
		if transposed {
			i, j = j, i
		}
		return float64(m.Data[i*m.Stride+j])
	}
	result := make([]float32, rows*cols)
	for n := range result {
		sum := 0.0
		for _, term := range terms {
			_, depth := term.shapeOfA()
			for k := range depth {
				sum += float64(term.Scale) * at(term.A, term.TransposeA, n/cols, k) * at(term.B, term.TransposeB, k, n%cols)
			}
		}
		result[n] = float32(sum)
	}
	return result
}

func TestProductsMatchTheirDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		rows, cols := pick(r, awkwardSizes...), pick(r, awkwardSizes...)
		if rows*cols > 20_000 {
			continue
		}
		terms := make([]Term[float32], 1+r.IntN(3))
		for i := range terms {
			terms[i] = randomTerm(r, rows, cols, pick(r, 0, 0.02, 0.2, 0.5, 1, 1))
		}
		want := byDefinition(rows, cols, terms)
		agree(t, 2e-4, func() []float32 {
			dst := newGuarded(r, rows, cols, normals(r, 1))
			Product(dst.Matrix, terms, nil)
			near(t, dst.values(t), want, 2e-4)
			return dst.values(t)
		})
	}
}

func product(a, b Matrix[float32], epilogue ...Stage[float32]) []float32 {
	dst := make([]float32, a.Rows*b.Cols)
	Product(Dense(dst, a.Rows, b.Cols), []Term[float32]{{A: a, B: b, Scale: 1}}, epilogue)
	return dst
}

func TestARowHasTheSameBitsAloneAndInAnyBatch(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	// The batch takes the dense kernel over several slabs and chunks; a row alone takes the sparse one.
	a, b := newGuarded(r, chunkRows+7, slabDepth+9, normals(r, 0.8)), newGuarded(r, slabDepth+9, 37, normals(r, 1))
	agree(t, 2e-4, func() []float32 {
		batch := product(a.Matrix, b.Matrix)
		for i := 0; i < a.Rows; i += 103 {
			near(t, product(a.Block(i, 0, 1, a.Cols), b.Matrix), batch[i*b.Cols:][:b.Cols], 0)
		}
		return batch
	})
}

func TestAnEpilogueEqualsASecondPassOnAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r := rand.New(rand.NewPCG(5, 6))
	a, b := newGuarded(r, 101, 263, normals(r, 0.3)), newGuarded(r, 263, 333, normals(r, 1))
	bias := newGuarded(r, 1, 333, normals(r, 1))
	stages := []Stage[float32]{
		{Function: Add, Y: Matrix[float32]{bias.Data, 101, 333, 0}}, {Function: Sigmoid}, {Function: Bernoulli, Key: 7},
	}
	want := product(a.Matrix, b.Matrix)
	Apply(Dense(want, 101, 333), Dense(want, 101, 333), stages)
	for _, threads := range []int{1, 2, 7, 64} {
		runtime.GOMAXPROCS(threads)
		var callers sync.WaitGroup
		results := make([][]float32, 4)
		for i := range results {
			callers.Go(func() { results[i] = product(a.Matrix, b.Matrix, stages...) })
		}
		callers.Wait()
		for _, got := range results {
			near(t, got, want, 0)
		}
	}
}

func TestAWeightGradientHasTheSameBitsOnAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r := rand.New(rand.NewPCG(9, 10))
	terms := []Term[float32]{{A: newGuarded(r, 31, 733, normals(r, 0.3)).Matrix, B: newGuarded(r, 31, 263, normals(r, 1)).Matrix, TransposeA: true, Scale: 1}}
	var want []float32
	for _, threads := range []int{1, 2, 7, 64} {
		runtime.GOMAXPROCS(threads)
		dst := newGuarded(r, 733, 263, normals(r, 1))
		if Product(dst.Matrix, terms, nil); want == nil {
			want = dst.values(t)
			near(t, want, byDefinition(733, 263, terms), 2e-4)
		}
		near(t, dst.values(t), want, 0)
	}
}

func TestAHelpersPanicReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	defer func() {
		if got := fmt.Sprint(recover()); got != "broken" {
			t.Errorf("recovered %q", got)
		}
	}()
	Parallel(4, threadShare, func(from, _ int) {
		if from > 0 {
			panic("broken")
		}
	})
}

func BenchmarkProduct(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func(rows, cols int, density float64) Matrix[float32] {
		values, next := make([]float32, rows*cols), normals(r, density)
		for i := range values {
			values[i] = next()
		}
		return Dense(values, rows, cols)
	}
	for _, c := range []struct {
		rows, depth, cols int
		density           float64
	}{{100, 784, 500, 0.19}, {100, 500, 2000, 0.45}, {100, 500, 2000, 1}, {10, 784, 256, 0.19}, {1000, 2000, 2000, 1}} {
		x, w, g := random(c.rows, c.depth, c.density), random(c.depth, c.cols, 1), random(c.rows, c.cols, c.density)
		dx, dw, y := random(c.rows, c.depth, 1), random(c.depth, c.cols, 1), random(c.rows, c.cols, 1)
		time := func(name string, dst Matrix[float32], term Term[float32]) {
			b.Run(fmt.Sprint(c, name), func(b *testing.B) {
				for b.Loop() {
					Product(dst, []Term[float32]{term}, nil)
				}
				b.ReportMetric(2*float64(c.rows*c.depth*c.cols*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
		time("xW", y, Term[float32]{A: x, B: w, Scale: 1})
		time("gWᵀ", dx, Term[float32]{A: g, B: w, TransposeB: true, Scale: 1})
		time("xᵀg", dw, Term[float32]{A: x, B: g, TransposeA: true, Scale: 1})
	}
}
