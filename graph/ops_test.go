package graph_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
)

// matrix is a value for the tests' own formulas. A vector is one row, and an axis of length 1 repeats.
type matrix struct {
	values     []float64
	rows, cols int
}

func matrixOf(n node) matrix {
	m := matrix{floats(n.Value()), 1, 1}
	for _, size := range n.Shape() {
		m.rows, m.cols = m.rows*m.cols, size
	}
	return m
}

func (m matrix) at(i, j int) float64 { return m.values[i%m.rows*m.cols+j%m.cols] }

func (m matrix) transposedIf(transpose bool) matrix {
	if !transpose {
		return m
	}
	return matrix{tabulate(m.cols, m.rows, func(i, j int) float64 { return m.at(j, i) }), m.cols, m.rows}
}

func tabulate(rows, cols int, element func(i, j int) float64) (values []float64) {
	for i := range rows * cols {
		values = append(values, element(i/cols, i%cols))
	}
	return values
}

func sumOver(n int, term func(k int) float64) (sum float64) {
	for k := range n {
		sum += term(k)
	}
	return sum
}

// checkOp checks an op's value against want, its derivatives against finite differences, float32 against
// float64, and a stock machine against a program, bit for bit.
func checkOp(t *testing.T, name string, shapes []shape, build func(*fixture, nodes) node, want func([]matrix) []float64) {
	t.Run(fmt.Sprint(name, shapes), func(t *testing.T) {
		results := map[tensor.Dtype][][]float64{}
		for _, dtype := range dtypes {
			f := newFixture(t, dtype)
			var inputs nodes
			var values []matrix
			for _, s := range shapes {
				inputs = append(inputs, f.input(s...))
				values = append(values, matrixOf(inputs[len(inputs)-1]))
			}
			y := build(f, inputs)
			cost := f.cost(y)
			outputs := append(nodes{y}, f.Grad(cost, inputs...)...)
			got := f.compiled(outputs...)()
			f.random.Step = 0
			equal(t, "stock machine", f.stock(outputs)(), got...)
			for i, input := range inputs {
				if !slices.Equal(outputs[1+i].Shape(), input.Shape()) {
					t.Errorf("gradient %d has shape %v, want %v", i, outputs[1+i].Shape(), input.Shape())
				}
			}
			if results[dtype] = got; dtype == tensor.Float64 {
				f.random.Step = 0
				near(t, "gradients", got[1:], f.differences(cost, inputs...), 1e-7)
				if want != nil {
					near(t, "value", got[:1], [][]float64{want(values)}, 1e-12)
				}
			}
		}
		near(t, "float32", results[tensor.Float32], results[tensor.Float64], 2e-5)
	})
}

var matrixShapes = []shape{{1, 1}, {1, 4}, {3, 1}, {3, 4}, {2, 17}}

func TestOpsOnOneNode(t *testing.T) {
	for name, op := range map[string]struct {
		build func(*fixture, node) node
		want  func(float64) float64
	}{
		"scale":    {func(f *fixture, x node) node { return f.Scale(x, -2.5) }, func(x float64) float64 { return -2.5 * x }},
		"shift":    {func(f *fixture, x node) node { return f.Shift(x, 3) }, func(x float64) float64 { return x + 3 }},
		"sqrt":     {func(f *fixture, x node) node { return f.Sqrt(f.Shift(x, 2)) }, func(x float64) float64 { return math.Sqrt(x + 2) }},
		"exp":      {(*fixture).Exp, math.Exp},
		"sigmoid":  {(*fixture).Sigmoid, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }},
		"softplus": {(*fixture).Softplus, func(x float64) float64 { return math.Log1p(math.Exp(x)) }},
		"relu":     {(*fixture).ReLU, func(x float64) float64 { return max(0, x) }},
	} {
		for _, s := range append([]shape{{}, {1}, {5}, {2, 3, 2}}, matrixShapes...) {
			checkOp(t, name, []shape{s}, func(f *fixture, x nodes) node { return op.build(f, x[0]) }, func(x []matrix) []float64 {
				return tabulate(x[0].rows, x[0].cols, func(i, j int) float64 { return op.want(x[0].at(i, j)) })
			})
		}
	}
}

func TestOpsOnTwoNodes(t *testing.T) {
	pairs := [][]shape{
		{{}, {}}, {{1}, {}}, {{1, 1}, {}}, {{1, 1}, {1}}, {{1, 1}, {1, 1}}, {{4}, {4}}, {{4}, {}}, {{4}, {1}},
		{{1, 4}, {4}}, {{1, 4}, {1, 1}}, {{3, 1}, {}}, {{3, 1}, {1}}, {{3, 1}, {3, 1}},
		{{3, 4}, {3, 4}}, {{3, 4}, {}}, {{3, 4}, {1}}, {{3, 4}, {1, 1}}, {{3, 4}, {4}}, {{3, 4}, {1, 4}}, {{3, 4}, {3, 1}},
		{{3, 3}, {3}}, {{3, 3}, {3, 1}}, {{2, 3, 2}, {2, 3, 2}}, {{2, 3, 2}, {2}}, {{2, 3, 2}, {}},
	}
	for _, pair := range pairs {
		if !slices.Equal(pair[0], pair[1]) {
			pairs = append(pairs, []shape{pair[1], pair[0]})
		}
	}
	for name, op := range map[string]struct {
		build func(*fixture, node, node) node
		want  func(x, y float64) float64
	}{
		"add":  {(*fixture).Add, func(x, y float64) float64 { return x + y }},
		"sub":  {(*fixture).Sub, func(x, y float64) float64 { return x - y }},
		"mul":  {(*fixture).Mul, func(x, y float64) float64 { return x * y }},
		"div":  {(*fixture).Div, func(x, y float64) float64 { return x / y }},
		"gate": {(*fixture).Gate, func(x, y float64) float64 { return x * max(0, math.Copysign(1, y)) }},
	} {
		for _, pair := range pairs {
			checkOp(t, name, pair, func(f *fixture, x nodes) node { return op.build(f, x[0], x[1]) }, func(x []matrix) []float64 {
				return tabulate(max(x[0].rows, x[1].rows), max(x[0].cols, x[1].cols), func(i, j int) float64 {
					return op.want(x[0].at(i, j), x[1].at(i, j))
				})
			})
		}
	}
}

func TestOpsOnRowsAndColumns(t *testing.T) {
	logSumExp := func(x matrix, i int) float64 {
		return math.Log(sumOver(x.cols, func(j int) float64 { return math.Exp(x.at(i, j)) }))
	}
	for _, s := range matrixShapes {
		rows, cols := s[0], s[1]
		check := func(name string, build func(*fixture, node) node, rows, cols int, want func(x matrix, i, j int) float64) {
			checkOp(t, name, []shape{s}, func(f *fixture, x nodes) node { return build(f, x[0]) }, func(x []matrix) []float64 {
				return tabulate(rows, cols, func(i, j int) float64 { return want(x[0], i, j) })
			})
		}
		check("row sums", (*fixture).RowSums, rows, 1, func(x matrix, i, _ int) float64 {
			return sumOver(cols, func(j int) float64 { return x.at(i, j) })
		})
		check("column means", (*fixture).ColumnMeans, 1, cols, func(x matrix, _, j int) float64 {
			return sumOver(rows, func(i int) float64 { return x.at(i, j) / float64(rows) })
		})
		check("mean", (*fixture).Mean, 1, 1, func(x matrix, _, _ int) float64 {
			return sumOver(rows*cols, func(k int) float64 { return x.values[k] / float64(rows*cols) })
		})
		check("log sum exp", (*fixture).LogSumExp, rows, 1, func(x matrix, i, _ int) float64 { return logSumExp(x, i) })
		check("softmax", (*fixture).Softmax, rows, cols, func(x matrix, i, j int) float64 { return math.Exp(x.at(i, j) - logSumExp(x, i)) })
		first, end := cols/2, max(cols/2+1, cols-1)
		check("columns", func(f *fixture, x node) node { return f.Columns(x, first, end) }, rows, end-first,
			func(x matrix, i, j int) float64 { return x.at(i, first+j) })
		check("pad", func(f *fixture, x node) node { return f.Pad(x, 2) }, rows, cols+2, func(x matrix, i, j int) float64 {
			if j >= cols {
				return 0
			}
			return x.at(i, j)
		})
		checkOp(t, "join", []shape{s, {rows, 1}}, func(f *fixture, x nodes) node { return f.Join(x[0], x[1], x[0]) }, func(x []matrix) (joined []float64) {
			for i := range rows {
				row := x[0].values[i*cols:][:cols]
				joined = slices.Concat(joined, row, x[1].values[i:i+1], row)
			}
			return joined
		})
		checkOp(t, "cross-entropy", []shape{s, s}, func(f *fixture, x nodes) node { return f.SoftmaxCrossEntropy(x[0], x[1]) }, func(x []matrix) []float64 {
			return tabulate(rows, 1, func(i, _ int) float64 {
				return sumOver(cols, func(j int) float64 { return x[1].at(i, j) * (logSumExp(x[0], i) - x[0].at(i, j)) })
			})
		})
		checkOp(t, "dropout", []shape{s}, func(f *fixture, x nodes) node { return f.Dropout(x[0], 0.4) }, nil)
	}
}

func product(a, b matrix, i, j int) float64 {
	return sumOver(a.cols, func(k int) float64 { return a.at(i, k) * b.at(k, j) })
}

func TestProducts(t *testing.T) {
	// forms lists the ways to store a matrix: one row may also be a vector.
	forms := func(rows, cols int, transposed bool) []shape {
		if transposed {
			rows, cols = cols, rows
		}
		if rows == 1 {
			return []shape{{1, cols}, {cols}}
		}
		return []shape{{rows, cols}}
	}
	for _, size := range [][3]int{{1, 1, 1}, {1, 3, 2}, {2, 1, 3}, {2, 3, 1}, {1, 3, 1}, {3, 3, 3}, {7, 2, 5}} {
		for transposes := range 4 {
			ta, tb := transposes&1 != 0, transposes&2 != 0
			for _, a := range forms(size[0], size[1], ta) {
				for _, b := range forms(size[1], size[2], tb) {
					checkOp(t, graph.Term{TransposeA: ta, TransposeB: tb}.String(), []shape{a, b}, func(f *fixture, x nodes) node {
						return f.Product(graph.Term{A: x[0], B: x[1], TransposeA: ta, TransposeB: tb, Scale: -0.5})
					}, func(x []matrix) []float64 {
						a, b := x[0].transposedIf(ta), x[1].transposedIf(tb)
						return tabulate(size[0], size[2], func(i, j int) float64 { return -0.5 * product(a, b, i, j) })
					})
				}
			}
		}
	}
	checkOp(t, "three terms", []shape{{5, 3}, {5, 2}, {3, 3}, {2, 3}}, func(f *fixture, x nodes) node {
		return f.Product(graph.Correlation(x[0], x[1]), graph.Term{A: x[2], B: x[3], TransposeB: true}.Negated(), graph.Correlation(x[0], x[1]))
	}, func(x []matrix) []float64 {
		return tabulate(3, 2, func(i, j int) float64 {
			return 2*product(x[0].transposedIf(true), x[1], i, j)/5 - product(x[2], x[3].transposedIf(true), i, j)
		})
	})
	checkOp(t, "square", []shape{{3, 3}}, func(f *fixture, x nodes) node { return f.Product(graph.Term{A: x[0], B: x[0]}) },
		func(x []matrix) []float64 {
			return tabulate(3, 3, func(i, j int) float64 { return product(x[0], x[0], i, j) })
		})
	checkOp(t, "affine", []shape{{2, 3}, {3, 4}, {4}}, func(f *fixture, x nodes) node { return f.Affine(x[0], x[1], x[2]) },
		func(x []matrix) []float64 {
			return tabulate(2, 4, func(i, j int) float64 { return product(x[0], x[1], i, j) + x[2].at(i, j) })
		})
}

func TestExtremeValues(t *testing.T) {
	for _, dtype := range dtypes {
		f := newFixture(t, dtype)
		logits := f.holding([]float64{60, 0, 0, -50, -60, -60}, 2, 3)
		loss := f.SoftmaxCrossEntropy(logits, f.holding([]float64{0, 1, 0, 1, 0, 0}, 2, 3))
		gradient := f.Grad(f.Mean(loss), logits)
		must(t, f.Err())
		p := math.Exp(-10) / (1 + 2*math.Exp(-10))
		near(t, "cross-entropy", f.compiled(loss, f.Softmax(logits), gradient[0])(), [][]float64{
			{60, math.Log1p(2 * math.Exp(-10))}, {1, 0, 0, 1 - 2*p, p, p}, {0.5, -0.5, 0, -p, p / 2, p / 2},
		}, 4e-6)

		x := f.holding([]float64{math.Inf(-1), -1000, 1000}, 3)
		near(t, "activations", f.compiled(f.ReLU(x), f.Sigmoid(x), f.Softplus(x))(), [][]float64{{0, 0, 1000}, {0, 0, 1}, {0, 0, 1000}}, 1e-30)
	}
}

func TestStopGradient(t *testing.T) {
	f := newFixture(t, tensor.Float64)
	x := f.holding([]float64{3, 5}, 2)
	cost := f.Mean(f.Mul(x, f.StopGradient(x)))
	outputs := append(nodes{cost}, f.Grad(cost, x)...)
	equal(t, "program", f.compiled(outputs...)(), []float64{17}, []float64{1.5, 2.5})
	equal(t, "stock machine", f.stock(outputs)(), []float64{17}, []float64{1.5, 2.5})
}
