package graph

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
)

// RowSums is a one-column matrix with the sum of each row of x.
func (b *Builder) RowSums(x *Node) *Node {
	if !b.matrix("row sums", x) {
		return nil
	}
	return b.sumTo(x, tensor.Shape{x.Shape()[0], 1})
}

// ColumnMeans is a vector with the mean of each column of x.
func (b *Builder) ColumnMeans(x *Node) *Node {
	if !b.matrix("column means", x) {
		return nil
	}
	return b.Scale(b.sumTo(x, x.Shape()[1:]), 1/float64(x.Shape()[0]))
}

// Mean is a scalar: the mean of all the elements of x.
func (b *Builder) Mean(x *Node) *Node {
	if !b.usable("mean", x) {
		return nil
	}
	return b.Scale(b.sumTo(x, tensor.Shape{}), 1/float64(size(x.Shape())))
}

func (b *Builder) matrix(op string, x *Node) bool {
	if b.usable(op, x) && x.Dims() != 2 {
		b.Fail(fmt.Errorf("%s: want a matrix with one row for each example, but %s has shape %v", op, x.Name(), x.Shape()))
	}
	return b.err == nil
}

// sumTo adds up x along each axis that shape lacks. It and repeatTo are each other's derivative.
func (b *Builder) sumTo(x *Node, shape tensor.Shape) *Node {
	return b.resize("sum", routine{sum[float32], sum[float64]}, x, shape, (*Builder).repeatTo)
}

func (b *Builder) repeatTo(x *Node, shape tensor.Shape) *Node {
	return b.resize("repeat", routine{repeat[float32], repeat[float64]}, x, shape, (*Builder).sumTo)
}

func (b *Builder) resize(name string, r routine, x *Node, shape tensor.Shape, back func(*Builder, *Node, tensor.Shape) *Node) *Node {
	if !b.usable(name, x) {
		return nil
	}
	if slices.Equal(x.Shape(), shape) {
		return x
	}
	return b.add(&op{
		name: name, operation: Operation{Kind: name}, routine: r, differentiable: 1,
		derivative: func(b *Builder, operands gorgonia.Nodes, _, grad *Node) gorgonia.Nodes {
			return gorgonia.Nodes{back(b, grad, operands[0].Shape())}
		},
	}, shape, x)
}

// sumsRows reports whether the op is that of RowSums.
func (o *op) sumsRows() bool {
	if o.operation.Kind != "sum" || o.operands[0].Dims() != 2 {
		return false
	}
	return slices.Equal(o.shape, tensor.Shape{o.operands[0].Shape()[0], 1})
}

func sum[T kernel.Float](dst kernel.Matrix[T], operands []kernel.Matrix[T]) {
	switch x := operands[0]; {
	case len(dst.Data) == len(x.Data):
		copy(dst.Data, x.Data)
	case len(dst.Data) == 1:
		kernel.SumRows(dst.Data, kernel.Dense(x.Data, 1, len(x.Data)))
	case dst.Rows == 1:
		kernel.SumColumns(dst.Data, x)
	default:
		kernel.SumRows(dst.Data, x)
	}
}

func repeat[T kernel.Float](dst kernel.Matrix[T], operands []kernel.Matrix[T]) {
	x := repeated(operands[0], dst.Rows)
	eachRow(dst, func(i int, row []T) {
		for done := copy(row, x.Row(i)); done < len(row); {
			done += copy(row[done:], row[:done])
		}
	})
}
