package kernel

import "github.com/klauspost/cpuid/v2"

// Block sizes, from the processor's caches.
var (
	level1 = cacheSize(cpuid.CPU.Cache.L1D, 32<<10, 128<<10)
	level2 = cacheSize(cpuid.CPU.Cache.L2, 512<<10, 2<<20)

	// A packed slab of B takes a quarter of the second-level cache, and a chunk of partial sums half.
	slabDepth = level2 / 4 / widestPanel
	chunkRows = level2 / 2 / widestPanel
)

const widestPanel = 512 // bytes

func cacheSize(reported, least, most int) int { return min(max(reported, least), most) }

// Thresholds, from measurements.
const (
	// The sparse kernel loads a vector of B for each multiply-add. It beats the dense one below
	// these densities, with B in the first-level cache and in the second.
	nearDensity, farDensity = 0.7, 0.35
	// Short blocks that keep B in the first-level cache pay once each row of a block, of A and of B alike,
	// is used this many times.
	nearReuse = 5
	// Packing B pays once each of its rows is read this many times.
	packReuse = 12
	// Prefetching the next part of B pays once there is this much arithmetic to hide it behind.
	prefetchReuse = 24
	// Rows of B that are a multiple of this far apart share too few sets of the cache to be read in place.
	collidingStride = 512
)

// method is how a term is multiplied. Every method gives the same bits.
type method struct {
	sparse   bool
	packed   bool    // whether panels of B are copied before use
	maxDepth int     // of a block
	used     float64 // the share of A that is multiplied
}

func (set *instructionSet[T]) methodFor(t *Term[T]) method {
	rows, _ := t.shapeOfA()
	nearDepth := min(slabDepth, level1*17/16/(4*set.panelWidth)) // a slight overflow costs less than one more block
	m := method{sparse: true, maxDepth: slabDepth / 2, used: 1}
	if rows >= denseRows/2 { // fewer are sparse at any density
		m.used = density(t.A)
	}
	dense := method{maxDepth: slabDepth, used: 1}
	switch near := m.used*float64(min(rows, nearDepth)) >= nearReuse; {
	case rows < denseRows/2:
	case t.columnsOfB() <= 2*set.lanes && m.used*denseRows > 1: // a sparse row would be one slow chain of sums
		m = dense
	case near && m.used < nearDensity:
		m.maxDepth = nearDepth
	case m.used >= farDensity:
		m = dense
	}
	oneStrip := !m.sparse && rows <= stripRows && t.B.Stride%collidingStride != 0
	m.packed = t.TransposeB || t.Scale != 1 || m.used*float64(rows) >= packReuse && !oneStrip
	if m.sparse && !m.packed {
		m.maxDepth = slabDepth
	}
	return m
}

// density estimates the share of non-zero elements. An estimate that is off costs only time.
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
