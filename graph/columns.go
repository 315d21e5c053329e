package graph

import (
	"errors"
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
)

// Columns is the columns of x from first up to, but not including, end.
// Unlike a stock Slice, it is a matrix even if it has one row or one column.
func (b *Builder) Columns(x *Node, first, end int) *Node {
	if b.matrix("columns", x) && (first < 0 || end <= first || end > x.Shape()[1]) {
		return b.Fail(fmt.Errorf("columns: %s has shape %v, and no columns %d to %d", x.Name(), x.Shape(), first, end))
	}
	return b.window(x, first, end)
}

// Pad is x with columns of zeros added on the right.
func (b *Builder) Pad(x *Node, columns int) *Node {
	if !b.matrix("pad", x) || columns < 0 {
		return b.Fail(fmt.Errorf("pad: %d is not a number of columns", columns))
	}
	return b.window(x, 0, x.Shape()[1]+columns)
}

// window is a range of columns that may pass the edges of x, beyond which all is zero.
func (b *Builder) window(x *Node, first, end int) *Node {
	if !b.matrix("columns", x) {
		return nil
	}
	rows, width := x.Shape()[0], x.Shape()[1]
	if first == 0 && end == width {
		return x
	}
	return b.add(&op{
		name: fmt.Sprintf("columns %d:%d", first, end), routine: routine{window[float32](first), window[float64](first)},
		operation: Operation{Kind: "columns", First: first, End: end}, differentiable: 1,
		derivative: func(b *Builder, _ gorgonia.Nodes, _, grad *Node) gorgonia.Nodes {
			return gorgonia.Nodes{b.window(grad, -first, width-first)}
		},
	}, tensor.Shape{rows, end - first}, x)
}

func window[T kernel.Float](first int) compute[T] {
	return func(dst kernel.Matrix[T], operands []kernel.Matrix[T]) {
		eachRow(dst, func(i int, row []T) {
			clear(row)
			copy(row[max(0, -first):], operands[0].Row(i)[max(0, first):])
		})
	}
}

// Join puts matrices with the same number of rows side by side.
func (b *Builder) Join(parts ...*Node) *Node {
	if len(parts) == 0 {
		return b.Fail(errors.New("join: no parts"))
	}
	edges := []int{0}
	for i, part := range parts {
		if !b.matrix("join", part) {
			return nil
		}
		if part.Shape()[0] != parts[0].Shape()[0] {
			return b.Fail(fmt.Errorf("join: shapes %v and %v differ in their rows", parts[0].Shape(), part.Shape()))
		}
		edges = append(edges, edges[i]+part.Shape()[1])
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return b.add(&op{
		name: "join", operation: Operation{Kind: "join"},
		routine: routine{join[float32], join[float64]}, differentiable: len(parts),
		derivative: func(b *Builder, _ gorgonia.Nodes, _, grad *Node) (grads gorgonia.Nodes) {
			for i := range len(edges) - 1 {
				grads = append(grads, b.window(grad, edges[i], edges[i+1]))
			}
			return grads
		},
	}, tensor.Shape{parts[0].Shape()[0], edges[len(parts)]}, parts...)
}

func join[T kernel.Float](dst kernel.Matrix[T], parts []kernel.Matrix[T]) {
	eachRow(dst, func(i int, row []T) {
		for _, part := range parts {
			row = row[copy(row, part.Row(i)):]
		}
	})
}

// eachRow shares the filling of rows among threads.
func eachRow[T kernel.Float](dst kernel.Matrix[T], fill func(i int, row []T)) {
	kernel.Parallel(dst.Rows, dst.Cols, func(from, to int) {
		for i := from; i < to; i++ {
			fill(i, dst.Row(i))
		}
	})
}
