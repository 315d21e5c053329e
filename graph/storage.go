package graph

import (
	"fmt"
	"unsafe"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
	"github.com/dbn/dbn/internal/tensors"
)

// storage is the memory that an op reuses from run to run.
type storage[T kernel.Float] struct {
	result   kernel.Matrix[T]
	header   *tensor.Dense
	operands []kernel.Matrix[T]
}

func (s *storage[T]) run(o *op, do compute[T], values []gorgonia.Value) gorgonia.Value {
	if s.result.Data == nil {
		rows, cols := asMatrix(o.shape)
		s.result = kernel.Dense(make([]T, rows*cols), rows, cols)
		for _, n := range o.operands {
			rows, cols := asMatrix(n.Shape())
			s.operands = append(s.operands, kernel.Matrix[T]{Rows: rows, Cols: cols, Stride: cols})
		}
	}
	if do != nil && !o.unwanted() {
		for i, value := range values {
			m := &s.operands[i]
			if m.Data = elements[T](value); len(m.Data) != m.Rows*m.Cols {
				panic(fmt.Sprintf("%s has shape %v, but its value has shape %v", o.operands[i].Name(), o.operands[i].Shape(), value.Shape()))
			}
		}
		do(s.result, s.operands)
	}
	return s.value(o.shape)
}

func (s *storage[T]) value(shape tensor.Shape) gorgonia.Value {
	if len(shape) == 0 {
		if x, ok := any(s.result.Data[0]).(float32); ok {
			return gorgonia.NewF32(x)
		}
		return gorgonia.NewF64(float64(s.result.Data[0]))
	}
	// Stock ops reshape and transpose their operands in place, and machines recycle headers.
	start := (*byte)(unsafe.Pointer(&s.result.Data[0]))
	if !tensors.HasShape(s.header, shape...) || tensors.Address(s.header) != start || !tensors.Plain(s.header) {
		s.header = tensor.New(tensor.WithShape(shape...), tensor.WithBacking(s.result.Data))
	}
	return s.header
}

// elements returns a value's elements in row-major order, copying only a view that has gaps.
func elements[T kernel.Float](value gorgonia.Value) []T {
	var data any
	switch v := value.(type) {
	case *gorgonia.F32:
		data = unsafe.Slice((*float32)(v), 1)
	case *gorgonia.F64:
		data = unsafe.Slice((*float64)(v), 1)
	case *tensor.Dense:
		if v.Dtype().Size() != unsafe.Sizeof(T(0)) {
			break
		}
		if tensors.Plain(v) {
			return stored[T](v)
		}
		return gather(stored[T](v), v.Shape(), v.Strides())
	}
	if scalar, ok := data.([]T); ok {
		return scalar
	}
	panic(fmt.Sprintf("want %T values, got a %T of %v", T(0), value, value.Dtype()))
}

// stored returns all the memory of a tensor of T, gaps included.
func stored[T kernel.Float](t *tensor.Dense) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(tensors.Address(t))), len(t.Raw)/int(unsafe.Sizeof(T(0))))
}

func gather[T kernel.Float](stored []T, shape tensor.Shape, strides []int) []T {
	gathered := make([]T, size(shape))
	for i := range gathered {
		at, rest := 0, i
		for axis := len(shape) - 1; axis >= 0; axis-- {
			at += rest % shape[axis] * tensors.Stride(strides, axis)
			rest /= shape[axis]
		}
		gathered[i] = stored[at]
	}
	return gathered
}
