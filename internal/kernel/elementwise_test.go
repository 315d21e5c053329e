package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestEveryFunctionMatchesItsTwin(t *testing.T) {
	for f := range functionCount {
		t.Run(fmt.Sprint(f), func(t *testing.T) {
			for seed := range uint64(40) {
				agree(t, 3e-6, func() []float32 {
					r := rand.New(rand.NewPCG(seed, 1))
					rows, cols := pick(r, 1, 2, 7), pick(r, awkwardSizes...)
					spread := func() float32 { return float32(r.NormFloat64() * pick(r, 0.0, 1, 1, 4)) }
					dst, x, y, z := newGuarded(r, rows, cols, spread), newGuarded(r, rows, cols, spread),
						newGuarded(r, rows, cols, spread), newGuarded(r, rows, cols, r.Float32)
					Apply(dst.Matrix, x.Matrix, []Stage[float32]{{f, y.Matrix, z.Matrix, [6]float32{0.7, 0.2, 0.01, -0.1, 0.99}, Key(r.Uint64())}})
					return slices.Concat(dst.values(t), x.values(t), y.values(t), z.values(t))
				})
			}
		})
	}
}

func applied(stage Stage[float32], x ...float32) []float32 {
	dst := make([]float32, len(x))
	Apply(Dense(dst, 1, len(x)), Dense(x, 1, len(x)), []Stage[float32]{stage})
	return dst
}

func TestActivationsSurviveExtremesAndKeepNaN(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	for f, want := range map[Function][]float32{
		Sigmoid:  {0, 0, 0.5, 1, 1, nan},
		Softplus: {0, 0, math.Ln2, 1000, inf, nan},
		ReLU:     {0, 0, 0, 1000, inf, nan},
		Exp:      {0, 0, 1, inf, inf, nan},
	} {
		agree(t, 1e-7, func() []float32 {
			got := applied(Stage[float32]{Function: f}, -inf, -1000, 0, 1000, inf, nan)
			near(t, got, want, 1e-7)
			return got
		})
	}
}

func TestDecayingStateReachesZeroWithoutDenormals(t *testing.T) {
	agree(t, 0, func() []float32 {
		velocity := []float32{0x1p-126}
		applied(Stage[float32]{Function: Momentum, Y: Dense(velocity, 1, 1), Coefficients: [6]float32{0.9}}, 0)
		near(t, velocity, []float32{0}, 0)
		return velocity
	})
	if tiny := float32(0x1p-126); applied(scaled[float32](1), tiny)[0]/2 == 0 {
		t.Error("a kernel left the thread flushing denormals")
	}
}

func draws(f Function, key Key, n int) []float64 {
	var values []float64
	for _, x := range applied(Stage[float32]{Function: f, Key: key}, make([]float32, n)...) {
		values = append(values, float64(x))
	}
	return values
}

func TestDrawsFollowTheirDistributions(t *testing.T) {
	const n = 100_000
	for f, cdf := range map[Function]func(float64) float64{Uniform: distuv.UnitUniform.CDF, Normal: distuv.UnitNormal.CDF} {
		values := draws(f, Key(0).Split(1), n)
		for name, other := range map[string][]float64{"position": values[1:], "step": draws(f, Key(0).Split(2), n)[1:]} {
			if r := stat.Correlation(values[:n-1], other, nil); math.Abs(r) > 4/math.Sqrt(n) {
				t.Errorf("function %d: correlation %.4f with the next %s", f, r, name)
			}
		}
		slices.Sort(values)
		for i, x := range values {
			if gap := math.Abs(cdf(x) - float64(i)/n); gap > 2/math.Sqrt(n) { // Kolmogorov's test, p < 0.001
				t.Fatalf("function %d: the distribution is off by %.4f at %.3f", f, gap, x)
			}
		}
	}
}

func TestUniformBitsAreTheSameEverywhere(t *testing.T) {
	agree(t, 0, func() []float32 {
		return applied(Stage[float32]{Function: Uniform, Key: 0xfffffff0}, make([]float32, 99)...)
	})
}

func TestReductionsAndWidening(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for _, cols := range awkwardSizes {
		x := newGuarded(r, 3, cols, normals(r, 1))
		bytes, wantWide := make([]byte, cols), make([]float32, cols)
		wantColumns, wantRows := make([]float32, cols), make([]float32, 3)
		for j := range cols {
			bytes[j] = byte(r.Uint32())
			wantWide[j] = float32(bytes[j]) / 255
			for i := range 3 {
				wantColumns[j] += x.Row(i)[j]
				wantRows[i] += x.Row(i)[j]
			}
		}
		agree(t, 0, func() []float32 {
			columns, wide, rows := newGuarded(r, 1, cols, r.Float32), newGuarded(r, 1, cols, r.Float32), make([]float32, 3)
			SumColumns(columns.Data, x.Matrix)
			SumRows(rows, x.Matrix)
			Widen(wide.Data, bytes, 255)
			near(t, columns.values(t), wantColumns, 0)
			near(t, rows, wantRows, 1e-4)
			near(t, wide.values(t), wantWide, 0)
			return rows
		})
	}
}
