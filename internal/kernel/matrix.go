// Package kernel does arithmetic on slices: products, activations, random draws and updates.
//
// Every output of a product is one chain of multiply-adds in ascending order, and every random draw
// is a hash of its position. So a result does not depend on the number of threads, the batch size,
// or whether zeros were skipped, and AVX2, AVX-512 and NEON give the same bits.
package kernel

// Float is an element type. float32 runs on assembly where there is any.
type Float interface{ float32 | float64 }

// Matrix is a view of rows that lie Stride elements apart. A stride of zero repeats one row.
type Matrix[T Float] struct {
	Data               []T
	Rows, Cols, Stride int
}

// Dense views data as rows that follow each other with no gap.
func Dense[T Float](data []T, rows, cols int) Matrix[T] {
	return Matrix[T]{data[:rows*cols], rows, cols, cols}
}

// Row returns one row, without copying it.
func (m Matrix[T]) Row(i int) []T { return m.Data[i*m.Stride:][:m.Cols] }

// Block views the rows × cols elements that start at (row, col). It panics if m does not hold them,
// which is the bounds check of the assembly.
func (m Matrix[T]) Block(row, col, rows, cols int) Matrix[T] {
	first := row*m.Stride + col
	return Matrix[T]{m.Data[first : first+(rows-1)*m.Stride+cols : len(m.Data)], rows, cols, m.Stride}
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }

// share returns the i-th of parts nearly equal ranges that cover 0 to n.
func share(n, parts, i int) (from, to int) { return n * i / parts, n * (i + 1) / parts }
