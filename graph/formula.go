package graph

import (
	"slices"

	"github.com/dbn/dbn/internal/kernel"
)

// formula is what one kernel call can do: a sum of products, or else operand 0, passed through a chain of
// elementwise stages. An op's operands are those of its terms and then of its stages, in order.
type formula struct {
	name     string
	terms    []Term // only their flags and scales: the nodes are the op's operands
	stages   []stage
	sumsRows bool // the result is the sum of each row, and nothing can follow; only with no terms
	inPlace  bool // the last operand takes the result, instead of the op's own storage
}

type stage struct {
	function kernel.Function
	// reads is the number of operands that the function takes besides x; waits counts further ones that
	// only have to be computed first.
	reads, waits int
	// arguments is called once a run.
	arguments func() (coefficients [6]float64, key kernel.Key)
}

// then returns the formula that feeds f's result to next.
func (f *formula) then(next *formula) *formula {
	return &formula{f.name + " → " + next.name, f.terms, slices.Concat(f.stages, next.stages), next.sumsRows, next.inPlace}
}

func (f *formula) op() *op {
	return &op{name: f.name, formula: f, routine: routine{evaluate[float32](f), evaluate[float64](f)}}
}

func evaluate[T kernel.Float](f *formula) compute[T] {
	terms, stages := make([]kernel.Term[T], len(f.terms)), make([]kernel.Stage[T], len(f.stages))
	return func(dst kernel.Matrix[T], operands []kernel.Matrix[T]) {
		x, rest := operands[0], operands[max(1, 2*len(terms)):]
		for i, t := range f.terms {
			terms[i] = kernel.Term[T]{A: operands[2*i], B: operands[2*i+1], TransposeA: t.TransposeA, TransposeB: t.TransposeB, Scale: T(t.scale())}
		}
		if f.inPlace {
			dst = operands[len(operands)-1]
		}
		for i, s := range f.stages {
			stages[i] = bind(s, rest, dst.Rows)
			rest = rest[s.reads+s.waits:]
		}
		switch {
		case len(terms) > 0:
			kernel.Product(dst, terms, stages)
		case f.sumsRows:
			kernel.SumRowsOf(dst.Data, repeated(x, dst.Rows), stages)
		default:
			kernel.Apply(dst, repeated(x, dst.Rows), stages)
		}
	}
}

func bind[T kernel.Float](s stage, operands []kernel.Matrix[T], rows int) kernel.Stage[T] {
	bound := kernel.Stage[T]{Function: s.function}
	if s.reads > 0 {
		bound.Y = repeated(operands[0], rows)
	}
	if s.reads > 1 {
		bound.Z = repeated(operands[1], rows)
	}
	if s.arguments != nil {
		var coefficients [6]float64
		coefficients, bound.Key = s.arguments()
		for i, c := range coefficients {
			bound.Coefficients[i] = T(c)
		}
	}
	return bound
}

// repeated views a single row as many.
func repeated[T kernel.Float](m kernel.Matrix[T], rows int) kernel.Matrix[T] {
	if m.Rows == 1 {
		m.Rows, m.Stride = rows, 0
	}
	return m
}

func fixed(coefficients ...float64) func() ([6]float64, kernel.Key) {
	var all [6]float64
	copy(all[:], coefficients)
	return func() ([6]float64, kernel.Key) { return all, 0 }
}
