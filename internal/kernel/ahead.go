package kernel

import "unsafe"

// ahead is what a kernel prefetches as it goes: with each of its rows, that row of the epilogue's result and
// operands, and a few rows of the part of an operand that comes next. The addresses are only hints, and may pass an edge.
type ahead struct {
	starts   [4]uintptr
	strides  [4]int // in bytes
	upcoming [3]int // the rows in all, the rows at a time, and the bytes in a row
}

const upcomingAt = 3 // its place in starts and strides

func aim[T Float](a *ahead, i int, m *Matrix[T], row, col int) {
	a.starts[i], a.strides[i] = uintptr(unsafe.Pointer(&m.Data[row*m.Stride+col])), m.Stride*int(unsafe.Sizeof(T(0)))
}

// after is what remains once a kernel has done some rows.
func (a ahead) after(rows int) ahead {
	for i := range a.starts {
		if i == upcomingAt {
			rows *= a.upcoming[1]
			a.upcoming[0] -= rows
		}
		a.starts[i] += uintptr(rows * a.strides[i])
	}
	return a
}

func (j *productJob[T]) aimAtEpilogue(a *ahead, row, col int) {
	last := &j.epilogue[len(j.epilogue)-1]
	for i, m := range [...]*Matrix[T]{&j.dst, &last.Y, &last.Z} {
		if m.Stride > 0 {
			aim(a, i, m, row, col)
		}
	}
}

// aimAtB points at the part of B that follows one which ends at a column of a panel: in the same block, the
// next block, or the next panel.
func (j *productJob[T]) aimAtB(a *ahead, block int, p panel, end, width, rows int) {
	col := p.col + end
	if end == p.width {
		if block = (block + 1) % len(j.blocks); block > 0 {
			col = p.col
		}
	}
	if width = min(width, j.dst.Cols-col); width <= 0 {
		return
	}
	b := &j.blocks[block]
	row, height := 0, b.depth()
	if b.TransposeB {
		row, col, height, width = col, 0, width, height
	}
	aimAtRows(a, &b.B, row, col, height, width, rows)
}

// aimAtRows spreads the fetching of a block of m over some rows of a kernel.
func aimAtRows[T Float](a *ahead, m *Matrix[T], row, col, height, width, over int) {
	aim(a, upcomingAt, m, row, col)
	a.upcoming = [3]int{height, ceilDiv(height, over), width*int(unsafe.Sizeof(T(0))) + cacheLine - 1} // rows need not be aligned
}
