package datasets

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"
)

// FromSlices copies rows of equal length into a matrix.
func FromSlices(rows [][]float32) (Matrix, error) {
	if len(rows) == 0 || len(rows[0]) == 0 {
		return Matrix{}, errors.New("there must be at least one row, with at least one value")
	}
	m := NewMatrix(len(rows), len(rows[0]))
	for i, row := range rows {
		if len(row) != m.Columns {
			return Matrix{}, fmt.Errorf("row %d has %s, but row 0 has %d", i, count(len(row), "value"), m.Columns)
		}
		copy(m.Row(i), row)
	}
	return m, nil
}

// FromGonum copies a gonum matrix.
func FromGonum(src mat.Matrix) Matrix {
	m := NewMatrix(src.Dims())
	for i := range m.Values {
		m.Values[i] = float32(src.At(i/m.Columns, i%m.Columns))
	}
	return m
}

// FromTensor copies a dense float32 or float64 tensor, which may be a view or a transpose.
// Its first axis counts the rows, and the others are flattened.
func FromTensor(t tensor.Tensor) (Matrix, error) {
	dense, ok := t.(*tensor.Dense)
	if !ok || dense == nil {
		return Matrix{}, fmt.Errorf("the tensor must be a non-nil *tensor.Dense, not %T", t)
	}
	shape, strides := dense.Shape(), dense.Strides()
	if len(shape) < 2 || shape.TotalSize() == 0 {
		return Matrix{}, fmt.Errorf("the tensor has shape %v: reshape it to rows × columns", shape)
	}
	if len(strides) != len(shape) {
		// tensor gives some single rows and columns one stride, which serves for both axes.
		step := 1
		if len(strides) > 0 {
			step = strides[0]
		}
		shape, strides = tensor.Shape{shape.TotalSize()}, []int{step}
	}
	rows := dense.Shape()[0]
	m := NewMatrix(rows, shape.TotalSize()/rows)
	switch dense.Dtype() {
	case tensor.Float32:
		gather(m.Values, dense.Float32s(), shape, strides)
	case tensor.Float64:
		gather(m.Values, dense.Float64s(), shape, strides)
	default:
		return Matrix{}, fmt.Errorf("the tensor holds %v: convert it to float32 or float64", dense.Dtype())
	}
	return m, nil
}

// gather copies a strided array into dst, last axis fastest.
func gather[T float32 | float64](dst []float32, src []T, shape, strides []int) {
	size := len(dst) / shape[0]
	for i := range shape[0] {
		if len(shape) == 1 {
			dst[i] = float32(src[i*strides[0]])
		} else {
			gather(dst[i*size:][:size], src[i*strides[0]:], shape[1:], strides[1:])
		}
	}
}
