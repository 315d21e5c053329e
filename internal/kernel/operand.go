package kernel

// compressed lists the non-zero entries of each row, in ascending order of column.
type compressed[T Float] struct {
	columns []int32
	values  []T
	counts  []int32
	stride  int
}

func (c compressed[T]) rows(first, count int) compressed[T] {
	from, to := first*c.stride, (first+count)*c.stride
	return compressed[T]{c.columns[from:to], c.values[from:to], c.counts[first : first+count], c.stride}
}

// block is a stretch of one term's inner dimension, with its left operand made ready for a kernel.
type block[T Float] struct {
	Term[T]
	sparse bool
	packed bool // whether panels of B are copied before use

	plain                   Matrix[T]     // op(A), if dense
	entries                 compressed[T] // op(A), if sparse
	values, columns, counts buffer
}

// Tuning, from measurements on AVX2 and AVX-512.
const (
	// A sparse kernel loads a vector for each multiply-add, and so runs at about half the dense rate.
	sparseDensity = 0.5
	// Packing B pays once each of its rows is read this many times.
	packReuse = 12
)

func (b *block[T]) depth() int { _, depth := b.shapeOfA(); return depth }

// plan chooses the kernel from the density of A, and returns the work for each column of the result.
func (b *block[T]) plan(set *instructionSet[T]) (multiplyAdds int) {
	rows, depth := b.shapeOfA()
	used := density(b.A)
	b.sparse = used < sparseDensity || rows < denseRows/2
	if !b.sparse {
		used = 1
	}
	b.packed = b.TransposeB || b.Scale != 1 || used*float64(rows) >= packReuse

	switch {
	case b.sparse:
		stride := roundUp(depth, set.lanes) + set.lanes
		b.entries = compressed[T]{view[int32](&b.columns, rows*stride), view[T](&b.values, rows*stride), view[int32](&b.counts, rows), stride}
	case b.TransposeA:
		b.plain = Dense(view[T](&b.values, rows*depth), rows, depth)
	default:
		b.plain = b.A
	}
	return int(used*float64(rows*depth)) + depth
}

// density estimates the share of non-zero elements. Both kernels give the same bits, so an
// estimate that is off costs only time.
func density[T Float](m Matrix[T]) float64 {
	const goldenRatio, sqrt2 = 0x9e3779b9, 0x6a09e667 // their multiples spread evenly over a square
	samples, nonZero := min(128, m.Rows*m.Cols), 0
	for i := range uint32(samples) {
		row, col := uint64(i*goldenRatio)*uint64(m.Rows)>>32, uint64(i*sqrt2)*uint64(m.Cols)>>32
		if m.Data[int(row)*m.Stride+int(col)] != 0 {
			nonZero++
		}
	}
	return float64(nonZero) / float64(samples)
}

// prepareJob transposes and compresses the left operands, in bands of rows.
type prepareJob[T Float] productJob[T]

const bandRows = 16

func (j *prepareJob[T]) do(part int, s *scratch) {
	from, to := share(ceilDiv(j.dst.Rows, bandRows), j.threads, part)
	for i := range j.blocks {
		for band := from; band < to; band++ {
			row := band * bandRows
			j.blocks[i].prepare(j.set, row, min(bandRows, j.dst.Rows-row), s)
		}
	}
}

func (b *block[T]) prepare(set *instructionSet[T], row, rows int, s *scratch) {
	depth := b.depth()
	switch {
	case b.sparse && b.TransposeA:
		band := Dense(view[T](&s.sums, rows*depth), rows, depth)
		set.transpose(band, b.A.Block(0, row, depth, rows))
		set.compress(b.entries.rows(row, rows), band)
	case b.sparse:
		set.compress(b.entries.rows(row, rows), b.A.Block(row, 0, rows, depth))
	case b.TransposeA:
		set.transpose(b.plain.Block(row, 0, rows, depth), b.A.Block(0, row, depth, rows))
	}
}

// pack copies columns of Scale·op(B) into dst, whose rows may be padded.
func (b *block[T]) pack(set *instructionSet[T], dst Matrix[T], col int) {
	dst.Cols = min(dst.Cols, b.columnsOfB()-col)
	src := dst
	if b.TransposeB {
		set.transpose(dst, b.B.Block(col, 0, dst.Cols, dst.Rows))
	} else {
		src = b.B.Block(0, col, dst.Rows, dst.Cols)
	}
	if !b.TransposeB || b.Scale != 1 {
		set.elementwise(Linear, operands[T]{dst: dst, x: src, c: [6]T{b.Scale}})
	}
}
