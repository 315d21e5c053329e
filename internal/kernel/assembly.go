//go:build (amd64 || arm64) && !purego

package kernel

import "unsafe"

//go:generate go -C _asm generate

// The assembly takes strides in bytes, and checks no bounds.
type (
	denseKernel       func(c *float32, cStride int, a *float32, aStride int, b *float32, bStride, rows, depth int, accumulate bool, ahead [4]uintptr, aheadStrides [4]int, upcoming [3]int)
	sparseKernel      func(c *float32, cStride int, columns *int32, values *float32, spans *[2]int, b *float32, bStride, rows int, accumulate bool, ahead [4]uintptr, aheadStrides [4]int, upcoming [3]int)
	elementwiseKernel func(operands [4]*float32, strides [4]int, rows, cols, first, pitch int, salts [2]uint32, coefficients [6]float32)
)

// assembly is the generated kernels of one instruction set.
type assembly struct {
	lanes       int
	narrower    *assembly     // the set with the next fewer lanes, if there is one
	dense       []denseKernel // by width: one vector, two, …
	shortDense  []denseKernel // the same with one row fewer
	sparse      []sparseKernel
	compress    func(columns *int32, values *float32, spans *[2]int, next int, src *float32, srcStride, rows, cols int)
	transpose   func(dst *float32, dstStride int, src *float32, srcStride, cols int)
	widen       func(dst *float32, src *byte, count int, divisor float32)
	peak        func(rounds int) (multiplyAdds int)
	elementwise [functionCount]elementwiseKernel
}

func (k *assembly) named(name string) *instructionSet[float32] {
	return &instructionSet[float32]{
		name: name, lanes: k.lanes, denseWidth: len(k.dense) * k.lanes, panelWidth: len(k.sparse) * k.lanes,
		dense: k.multiplyDense, sparse: k.multiplySparse, compress: k.compressRows,
		transpose: k.transposeBands, elementwise: k.apply, widen: k.widenBytes, peak: k.peak,
	}
}

// multiplyDense starts with as many short tiles as leave a whole number of full ones.
func (k *assembly) multiplyDense(c, a, b Matrix[float32], accumulate bool, next ahead) {
	multiply := func(kernels []denseKernel, first, rows int, next ahead) {
		kernels[b.Cols/k.lanes-1](&c.Data[first*c.Stride], 4*c.Stride, &a.Data[first*a.Stride], 4*a.Stride, &b.Data[0], 4*b.Stride,
			rows, a.Cols, accumulate, next.starts, next.strides, next.upcoming)
	}
	short := min((roundUp(a.Rows, denseRows)-a.Rows)*(denseRows-1), a.Rows)
	if short > 0 {
		multiply(k.shortDense, 0, short, next)
	}
	if short < a.Rows {
		multiply(k.dense, short, a.Rows-short, next.after(short))
	}
}

func (k *assembly) multiplySparse(c Matrix[float32], a compressed[float32], b Matrix[float32], accumulate bool, next ahead) {
	k.sparse[b.Cols/k.lanes-1](&c.Data[0], 4*c.Stride, &a.columns[0], &a.values[0], &a.spans[0],
		&b.Data[0], 4*b.Stride, len(a.spans), accumulate, next.starts, next.strides, next.upcoming)
}

func (k *assembly) compressRows(dst compressed[float32], next int, src Matrix[float32]) {
	k.compress(&dst.columns[0], &dst.values[0], &dst.spans[0], next, &src.Data[0], 4*src.Stride, src.Rows, src.Cols)
}

func (k *assembly) transposeBands(dst, src Matrix[float32]) {
	for k != nil && src.Rows < k.lanes {
		k = k.narrower
	}
	if k == nil || src.Cols < 4 {
		transposePortable(dst, src)
		return
	}
	// A ragged edge is covered by a last block that overlaps the one before.
	for row := 0; row < src.Rows; row += k.lanes {
		row := min(row, src.Rows-k.lanes)
		k.transpose(&dst.Data[row], 4*dst.Stride, &src.Data[row*src.Stride], 4*src.Stride, src.Cols&^3)
		if col := src.Cols - 4; col%4 != 0 {
			k.transpose(&dst.Data[col*dst.Stride+row], 4*dst.Stride, &src.Data[row*src.Stride+col], 4*src.Stride, 4)
		}
	}
}

func (k *assembly) apply(f Function, o operands[float32]) {
	k.elementwise[f](
		[4]*float32{&o.dst.Data[0], unsafe.SliceData(o.x.Data), unsafe.SliceData(o.y.Data), unsafe.SliceData(o.z.Data)},
		[4]int{4 * o.dst.Stride, 4 * o.x.Stride, 4 * o.y.Stride, 4 * o.z.Stride},
		o.dst.Rows, o.dst.Cols, int(o.first.position), o.pitch, o.first.salts, o.c)
}

func (k *assembly) widenBytes(dst []float32, src []byte, divisor float32) {
	whole := len(src) &^ (k.lanes - 1)
	if whole > 0 {
		k.widen(&dst[0], &src[0], whole, divisor)
	}
	widenPortable(dst[whole:], src[whole:], divisor)
}
