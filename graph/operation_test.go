package graph_test

import (
	"slices"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
)

func TestDescribe(t *testing.T) {
	f := newFixture(t, tensor.Float32)
	x, y, row, column := f.input(3, 4), f.input(3, 4), f.input(4), f.input(3, 1)
	scaled, _ := graph.Describe(f.Mul(x, column))
	for n, want := range map[node]graph.Operation{
		f.Add(x, row):      {Kind: "add", Operands: nodes{x, row}},
		f.Sub(y, x):        {Kind: "sub", Operands: nodes{y, x}},
		f.Mul(x, y):        {Kind: "mul", Operands: nodes{x, y}},
		f.Div(x, y):        {Kind: "div", Operands: nodes{x, y}},
		f.Gate(x, y):       {Kind: "gate", Operands: nodes{x, y}},
		f.Scale(x, 3):      {Kind: "linear", Operands: nodes{x}, Factor: 3},
		f.Shift(x, -2):     {Kind: "linear", Operands: nodes{x}, Factor: 1, Offset: -2},
		f.StopGradient(x):  {Kind: "identity", Operands: nodes{x}},
		f.Exp(x):           {Kind: "exp", Operands: nodes{x}},
		f.Sqrt(x):          {Kind: "sqrt", Operands: nodes{x}},
		f.Sigmoid(x):       {Kind: "sigmoid", Operands: nodes{x}},
		f.Softplus(x):      {Kind: "softplus", Operands: nodes{x}},
		f.ReLU(x):          {Kind: "relu", Operands: nodes{x}},
		f.Softmax(x):       {Kind: "softmax", Operands: nodes{x}},
		f.LogSumExp(x):     {Kind: "logsumexp", Operands: nodes{x}},
		f.Columns(x, 1, 3): {Kind: "columns", Operands: nodes{x}, First: 1, End: 3},
		f.Pad(x, 2):        {Kind: "columns", Operands: nodes{x}, End: 6},
		f.Join(y, x):       {Kind: "join", Operands: nodes{y, x}},
		f.RowSums(x):       {Kind: "sum", Operands: nodes{x}},
		scaled.Operands[1]: {Kind: "repeat", Operands: nodes{column}},
		f.Product(graph.Term{A: x, B: y, TransposeB: true}): {
			Kind: "product", Operands: nodes{x, y}, Terms: []graph.Term{{A: x, B: y, TransposeB: true, Scale: 1}},
		},
	} {
		got, ok := graph.Describe(n)
		if !ok || got.Kind != want.Kind || !slices.Equal(got.Operands, want.Operands) || !slices.Equal(got.Terms, want.Terms) ||
			got.Factor != want.Factor || got.Offset != want.Offset || got.First != want.First || got.End != want.End {
			t.Errorf("%s: got %v, want %v", n.Name(), got, want)
		}
	}
	for i, n := range (nodes{nil, x, f.Check(gorgonia.Tanh(x)), f.Bernoulli(x), f.Categorical(x), f.Dropout(x, 0.5)}) {
		if got, ok := graph.Describe(n); ok {
			t.Errorf("node %d is described as %q", i, got.Kind)
		}
	}
}
