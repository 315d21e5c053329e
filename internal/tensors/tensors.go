// Package tensors makes, reads and converts float32 and float64 tensors alike.
package tensors

import (
	"math"
	"slices"
	"unsafe"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
)

// Zeros returns a new tensor.
func Zeros(dtype tensor.Dtype, shape ...int) *tensor.Dense {
	return tensor.New(tensor.Of(dtype), tensor.WithShape(shape...))
}

// Of returns a new tensor that holds a copy of values.
func Of[T kernel.Float](dtype tensor.Dtype, values []T, shape ...int) *tensor.Dense {
	t := Zeros(dtype, shape...)
	Write(t, values)
	return t
}

// Write sets the elements of t.
func Write[T kernel.Float](t *tensor.Dense, values []T) {
	if t.Dtype() == tensor.Float32 {
		convert(t.Float32s(), values)
	} else {
		convert(t.Float64s(), values)
	}
}

// Read returns a copy of the elements of t.
func Read[T kernel.Float](t *tensor.Dense) []T {
	values := make([]T, t.Shape().TotalSize())
	if t.Dtype() == tensor.Float32 {
		convert(values, t.Float32s())
	} else {
		convert(values, t.Float64s())
	}
	return values
}

func convert[To, From kernel.Float](dst []To, src []From) {
	for i, x := range src[:len(dst)] {
		dst[i] = To(x)
	}
}

// Copy sets dst to src, which has as many elements.
func Copy(dst, src *tensor.Dense) {
	switch {
	case dst.Dtype() == src.Dtype():
		copy(dst.Raw, src.Raw)
	case src.Dtype() == tensor.Float32:
		Write(dst, src.Float32s())
	default:
		Write(dst, src.Float64s())
	}
}

// Convert returns a copy of t with the given element type. The copy of nil is nil.
func Convert(t *tensor.Dense, dtype tensor.Dtype) *tensor.Dense {
	if t == nil {
		return nil
	}
	converted := Zeros(dtype, t.Shape()...)
	Copy(converted, t)
	return converted
}

// Transposed returns a copy of a matrix, with rows and columns exchanged.
func Transposed(t *tensor.Dense) *tensor.Dense {
	rows, cols := t.Shape()[0], t.Shape()[1]
	from, to := Read[float64](t), make([]float64, rows*cols)
	for i, x := range from {
		to[i%cols*rows+i/cols] = x
	}
	return Of(t.Dtype(), to, cols, rows)
}

// Alias returns a new header over the elements of t. gorgonia writes to the header of every tensor in a
// graph, so graphs that share elements must not share a header.
func Alias(t *tensor.Dense) *tensor.Dense {
	var elements any = t.Float32s()
	if t.Dtype() == tensor.Float64 {
		elements = t.Float64s()
	}
	return tensor.New(tensor.WithShape(t.Shape()...), tensor.WithBacking(elements))
}

// Address identifies the elements of a tensor, whichever header leads to them.
func Address(t *tensor.Dense) *byte { return unsafe.SliceData(t.Raw) }

// Plain reports whether t is floats in row-major order with no gaps. It checks the strides, since tensor
// marks any range of rows as contiguous, even those of a transpose.
func Plain(t *tensor.Dense) bool {
	if t == nil || t.Dtype() != tensor.Float32 && t.Dtype() != tensor.Float64 || t.RequiresIterator() || !t.DataOrder().IsRowMajor() {
		return false
	}
	shape, strides, packed := t.Shape(), t.Strides(), 1
	for axis := len(shape) - 1; axis >= 0; axis-- {
		if shape[axis] > 1 && Stride(strides, axis) != packed {
			return false
		}
		packed *= shape[axis]
	}
	return true
}

// Stride allows for tensor keeping a single stride for a one-row or one-column matrix.
func Stride(strides []int, axis int) int { return strides[min(axis, len(strides)-1)] }

// HasShape reports whether t has exactly this shape. Shape.Eq takes a vector for a one-row matrix.
func HasShape(t *tensor.Dense, shape ...int) bool { return t != nil && slices.Equal(t.Shape(), shape) }

// Largest is the largest magnitude in t, or NaN if there is one.
func Largest(t *tensor.Dense) float64 {
	if t.Dtype() == tensor.Float32 {
		return float64(kernel.Largest(t.Float32s()))
	}
	return kernel.Largest(t.Float64s())
}

// Converted returns a copy of values with another element type.
func Converted[To, From kernel.Float](values []From) []To {
	converted := make([]To, len(values))
	convert(converted, values)
	return converted
}

// Finite reports whether t holds no NaN or infinity.
func Finite(t *tensor.Dense) bool { return Largest(t) <= math.MaxFloat64 }
