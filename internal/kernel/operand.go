package kernel

// compressed lists the non-zero entries of each row, in ascending order of column.
type compressed[T Float] struct {
	columns []int32
	values  []T
	spans   [][2]int // where each row's entries start and end
}

func (c compressed[T]) rows(first, count int) compressed[T] {
	return compressed[T]{c.columns, c.values, c.spans[first : first+count]}
}

// block is a stretch of one term's inner dimension, with its left operand made ready for a kernel.
type block[T Float] struct {
	Term[T]
	method

	plain                  Matrix[T]     // op(A), if dense
	entries                compressed[T] // op(A), if sparse
	values, columns, spans buffer
}

func (b *block[T]) depth() int { _, depth := b.shapeOfA(); return depth }

// allocate finds room for the left operand.
func (b *block[T]) allocate(set *instructionSet[T]) {
	rows, depth := b.shapeOfA()
	switch {
	case b.sparse:
		room := rows * (depth + set.lanes)
		b.entries = compressed[T]{view[int32](&b.columns, room), view[T](&b.values, room), view[[2]int](&b.spans, rows)}
	case b.TransposeA:
		b.plain = Dense(view[T](&b.values, rows*depth), rows, depth)
	default:
		b.plain = b.A
	}
}

// prepareJob transposes and compresses the left operands, in bands of rows.
type prepareJob[T Float] productJob[T]

const (
	bandRows      = 16
	preparingCost = 4 * elementCost // of one element, which often comes from another core
)

// do takes a share of the bands' blocks. They are counted band by band, so that it is mostly whole rows.
func (j *prepareJob[T]) do(part int, s *scratch) {
	blocks := len(j.blocks)
	from, to := share(ceilDiv(j.dst.Rows, bandRows)*blocks, j.preparers, part)
	for first := from; first < min(from+blocks, to); first++ {
		for n := first; n < to; n += blocks {
			row := n / blocks * bandRows
			j.blocks[n%blocks].prepare(j.set, row, min(bandRows, j.dst.Rows-row), n > first, s)
		}
	}
}

func (b *block[T]) prepare(set *instructionSet[T], row, rows int, follows bool, s *scratch) {
	depth := b.depth()
	// One thread's entries follow each other with no gap, so that another core can stream them in.
	next := row * (depth + set.lanes)
	if b.sparse && follows {
		next = b.entries.spans[row-1][1]
	}
	switch {
	case b.sparse && b.TransposeA:
		band := Dense(view[T](&s.sums, rows*depth), rows, depth)
		set.transpose(band, b.A.Block(0, row, depth, rows))
		set.compress(b.entries.rows(row, rows), next, band)
	case b.sparse:
		set.compress(b.entries.rows(row, rows), next, b.A.Block(row, 0, rows, depth))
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
