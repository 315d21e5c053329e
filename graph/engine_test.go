package graph_test

import (
	"fmt"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/tensors"
)

// stockProduct adds a stock product and both its gradients, each of which transposes one operand.
func stockProduct(f *fixture, rows, depth, cols int) nodes {
	x, w := f.input(rows, depth), f.input(depth, cols)
	y := f.Check(gorgonia.Mul(x, w))
	return append(nodes{y}, f.Grad(f.cost(y), x, w)...)
}

func TestEngineRunsStockProductsOnOurKernel(t *testing.T) {
	for _, dtype := range dtypes {
		for _, size := range [][3]int{{1, 1, 1}, {1, 5, 3}, {4, 1, 3}, {4, 5, 1}, {4, 4, 4}, {9, 70, 19}} {
			t.Run(fmt.Sprint(dtype, size), func(t *testing.T) {
				f := newFixture(t, dtype)
				outputs := stockProduct(f, size[0], size[1], size[2])
				want, run := f.compiled(outputs...)(), f.stock(outputs, gorgonia.WithEngine(graph.Engine{}))
				for range 2 {
					equal(t, "against a program", run(), want...)
				}
				near(t, "against the standard engine", f.stock(outputs)(), want, 1e-5)
			})
		}
	}
}

func TestEngineOnTensors(t *testing.T) {
	m := tensor.New(tensor.WithShape(2, 3), tensor.WithBacking([]float32{1, 2, 3, 4, 5, 6}), tensor.WithEngine(graph.Engine{}))
	columns, err := m.Slice(nil, gorgonia.S(1, 3))
	must(t, err)
	square, err := tensor.MatMul(columns, columns) // which the standard engine reads as if it had no gaps
	must(t, err)
	equal(t, "a view with gaps", [][]float64{floats(square)}, []float64{19, 24, 40, 51})

	wantError(t, graph.Engine{}.MatMul(m, m, tensors.Zeros(tensor.Float32, 2, 3)), "(2, 3) and (2, 3)")

	i := tensor.New(tensor.WithShape(1, 2), tensor.WithBacking([]complex128{1i, 1i}), tensor.WithEngine(graph.Engine{}))
	product, err := tensor.MatMul(i, tensor.New(tensor.WithShape(2, 1), tensor.WithBacking([]complex128{1i, 1i})))
	must(t, err)
	if got := product.(*tensor.Dense).Complex128s()[0]; got != -2 {
		t.Errorf("a complex product is %v, want -2", got)
	}
}

func BenchmarkEngine(b *testing.B) {
	for _, engine := range []tensor.Engine{gorgonia.StandardEngine{}, graph.Engine{}} {
		b.Run(fmt.Sprintf("%T", engine), func(b *testing.B) {
			f := newFixture(b, tensor.Float32)
			stockProduct(f, 100, 784, 500)
			run := f.stock(nil, gorgonia.WithEngine(engine))
			for b.Loop() {
				run()
			}
		})
	}
}
