package graph

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
	"github.com/dbn/dbn/internal/tensors"
)

// Engine gives the stock matrix products of one machine this package's kernel:
//
//	machine := gorgonia.NewTapeMachine(g, gorgonia.WithEngine(graph.Engine{}))
//
// A product runs on the engine of its left operand. The machine sets that on the tensors that are bound when
// it is made; give later ones tensor.WithEngine(graph.Engine{}). Compile needs no engine.
type Engine struct{ gorgonia.StandardEngine }

// MatMul sets product to a·b. All but float32 and float64 matrices are left to the standard engine.
func (e Engine) MatMul(a, b, product tensor.Tensor) error {
	left, right, dst := denseMatrix(a), denseMatrix(b), denseMatrix(product)
	if left == nil || right == nil || !tensors.Plain(dst) || left.Dtype() != dst.Dtype() || right.Dtype() != dst.Dtype() {
		return e.StandardEngine.MatMul(a, b, product)
	}
	if left.Shape()[1] != right.Shape()[0] || !tensors.HasShape(dst, left.Shape()[0], right.Shape()[1]) {
		return fmt.Errorf("product: shapes %v and %v do not give %v", left.Shape(), right.Shape(), dst.Shape())
	}
	return guard("product", func() error {
		if dst.Dtype() == tensor.Float32 {
			multiply[float32](dst, left, right)
		} else {
			multiply[float64](dst, left, right)
		}
		return nil
	})
}

func denseMatrix(t tensor.Tensor) *tensor.Dense {
	if dense, ok := t.(*tensor.Dense); ok && dense != nil && dense.Dims() == 2 && !dense.IsMasked() {
		return dense
	}
	return nil
}

func multiply[T kernel.Float](dst, a, b *tensor.Dense) {
	term := kernel.Term[T]{Scale: 1}
	term.A, term.TransposeA = asStored[T](a)
	term.B, term.TransposeB = asStored[T](b)
	result, _ := asStored[T](dst)
	kernel.Product(result, []kernel.Term[T]{term}, nil)
}

// asStored views a matrix as it lies in memory. Stock gradients transpose by exchanging strides.
func asStored[T kernel.Float](t *tensor.Dense) (m kernel.Matrix[T], transposed bool) {
	rows, cols := asMatrix(t.Shape())
	if !tensors.Plain(t) && slices.Equal(t.Strides(), []int{1, rows}) {
		return kernel.Dense(stored[T](t), cols, rows), true
	}
	return kernel.Dense(elements[T](t), rows, cols), false
}
