package x86

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/dbn/dbn/internal/kernel/_asm/spec"
)

func (s isa) Dense(height, vectors int) string {
	return s.function(fmt.Sprintf("dense%dx%d", height, vectors), spec.DenseSignature, func() {
		bStride := argument("bStride")
		countDown(slot("rows"), height, func() {
			rowEnds := denseRowEnds(height)
			sums := s.startSums(height, vectors)

			// The depth is cut into stretches, between which the prefetches are spread.
			b, k, stretches := argument("b"), argument("depth"), GP64()
			NEGQ(k)
			MOVQ(U32(height), stretches)
			countDown(stretches, 1, func() {
				s.fetchEpilogue(vectors)
				fetchUpcoming()
				end := GP64() // −(stretches − 1)·depth/8
				MOVQ(U32(1), end)
				SUBQ(stretches, end)
				IMULQ(slot("depth"), end)
				SARQ(U8(3), end)
				whileLess(k, end, func() {
					weights := make([]vec, vectors)
					for j := range weights {
						weights[j] = s.load(Mem{Base: b, Disp: j * s.bytes()}, nil)
					}
					for i, rowEnd := range rowEnds {
						x := s.broadcast(Mem{Base: rowEnd, Index: k, Scale: 4})
						for j, w := range weights {
							VFMADD231PS(w, x, sums[i][j])
						}
					}
					ADDQ(bStride, b)
				})
			})

			s.storeSums(sums)
			step := argument("aStride")
			IMUL3Q(U8(height), step, step)
			ADDQ(step, slot("a"))
		})
	})
}

// denseRowEnds points past each row of a in a tile. Past the last row, it repeats that row.
func denseRowEnds(height int) []reg.Register {
	ends := []reg.Register{GP64()}
	LEAQ(Mem{Base: argument("a"), Index: argument("depth"), Scale: 4}, ends[0])
	for i := 1; i < height; i++ {
		end := clone(ends[i-1])
		ADDQ(slot("aStride"), end)
		CMPQ(slot("rows"), U8(i))
		CMOVQLE(ends[i-1], end)
		ends = append(ends, end)
	}
	return ends
}

func (s isa) Sparse(vectors int) string {
	return s.function(fmt.Sprint("sparse", vectors), spec.SparseSignature, func() {
		columns, values, spans := argument("columns"), argument("values"), argument("spans")
		b, bStride := argument("b"), argument("bStride")
		countDown(argument("rows"), 1, func() {
			s.fetchEpilogue(vectors)
			fetchUpcoming()
			sums := s.startSums(1, vectors)
			entry, end, row := clone(Mem{Base: spans}), clone(Mem{Base: spans, Disp: 8}), GP64()
			PREFETCHT0(Mem{Base: columns, Index: end, Scale: 4, Disp: 8 * cacheLine})
			PREFETCHT0(Mem{Base: values, Index: end, Scale: 4, Disp: 8 * cacheLine})
			PREFETCHT0(Mem{Base: spans, Disp: 4 * cacheLine})
			whileLess(entry, end, func() {
				MOVLQSX(Mem{Base: columns, Index: entry, Scale: 4}, row)
				IMULQ(bStride, row)
				ADDQ(b, row)
				x := s.broadcast(Mem{Base: values, Index: entry, Scale: 4})
				for j, sum := range sums[0] {
					VFMADD231PS(Mem{Base: row, Disp: j * s.bytes()}, x, sum)
				}
			})

			s.storeSums(sums)
			ADDQ(U8(16), spans)
		})
	})
}

// startSums fills a tile of registers with zeros or, to continue a chain of sums, from c.
func (s isa) startSums(rows, vectors int) [][]vec {
	sums := make([][]vec, rows)
	for i := range sums {
		for range vectors {
			sums[i] = append(sums[i], s.Zero())
		}
	}
	started := newLabel("started")
	CMPB(slot("accumulate"), U8(0))
	JE(LabelRef(started))
	s.acrossTile(sums, func(sum vec, at Mem) { VMOVUPS(at, sum) })
	Label(started)
	return sums
}

// storeSums writes a tile to c, and moves c past it.
func (s isa) storeSums(sums [][]vec) {
	MOVQ(s.acrossTile(sums, func(sum vec, at Mem) { VMOVUPS(sum, at) }), slot("c"))
}

func (s isa) acrossTile(sums [][]vec, visit func(sum vec, at Mem)) (next reg.Register) {
	c := argument("c")
	for _, row := range sums {
		for j, sum := range row {
			visit(sum, Mem{Base: c, Disp: j * s.bytes()})
		}
		ADDQ(slot("cStride"), c)
	}
	return c
}

func (s isa) Peak() string {
	const chains = 12
	return s.function("peak", spec.PeakSignature, func() {
		var sums []vec
		for range chains {
			sums = append(sums, s.number(1))
		}
		x, rounds, total := s.number(1e-3), argument("rounds"), GP64()
		IMUL3Q(U32(chains*s.shape.Lanes), rounds, total)
		Store(total, Return("multiplyAdds"))
		countDown(rounds, 1, func() {
			for _, sum := range sums {
				VFMADD231PS(x, x, sum)
			}
		})
	})
}
