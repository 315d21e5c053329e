package x86

import (
	"encoding/binary"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/dbn/dbn/internal/kernel/_asm/spec"
)

func (s isa) Compress() string {
	return s.function("compress", spec.CompressSignature, func() {
		columns, values, spans, count := argument("columns"), argument("values"), argument("spans"), argument("next")
		src, cols, later := argument("src"), argument("cols"), GP64()
		tail, zero, step := s.tailMask(cols), s.Zero(), s.Bits(uint32(s.shape.Lanes))
		countDown(slot("rows"), 1, func() {
			column := s.laneNumbers()
			MOVQ(count, Mem{Base: spans})
			LEAQ(Mem{Base: src, Index: argument("srcStride"), Scale: 8}, later)
			s.acrossRow(cols, tail, func(offset, mask reg.Register) {
				x := s.load(Mem{Base: src, Index: offset, Scale: 1}, mask)
				PREFETCHT0(Mem{Base: later, Index: offset, Scale: 1})
				own(Mem{Base: values, Index: count, Scale: 4, Disp: 16 * cacheLine}, 1)
				own(Mem{Base: columns, Index: count, Scale: 4, Disp: 16 * cacheLine}, 1)
				chosen, gather := s.nonZero(x, zero)
				VMOVUPS(gather(x), Mem{Base: values, Index: count, Scale: 4})
				VMOVUPS(gather(column), Mem{Base: columns, Index: count, Scale: 4})
				POPCNTQ(chosen, chosen)
				ADDQ(chosen, count)
				VPADDD(step, column, column)
			})
			MOVQ(count, Mem{Base: spans, Disp: 8})
			ADDQ(U8(16), spans)
			ADDQ(slot("srcStride"), src)
		})
	})
}

// nonZero returns a bit for each lane of x that is not zero, and a way to move those lanes to the front.
func (s isa) nonZero(x, zero vec) (chosen reg.GPVirtual, gather func(vec) vec) {
	chosen = GP64()
	if s.wide() {
		mask := K()
		VCMPPS(U8(notEqual), zero, x, mask)
		KMOVW(mask, chosen.As32())
		return chosen, func(v vec) vec {
			front := s.vector()
			VCOMPRESSPS_Z(v, mask, front)
			return front
		}
	}
	order, orders := s.vector(), GP64()
	VCMPPS(U8(notEqual), zero, x, order)
	VMOVMSKPS(order, chosen.As32())
	LEAQ(table("setBits", setBitPositions()...), orders)
	VPMOVZXBD(Mem{Base: orders, Index: chosen, Scale: 8}, order)
	return chosen, func(v vec) vec {
		front := s.vector()
		VPERMPS(v, order, front)
		return front
	}
}

// setBitPositions lists, in eight bytes for each byte, the positions of its set bits.
func setBitPositions() (words []uint32) {
	for mask := range 256 {
		positions := make([]byte, 0, 8)
		for bit := range byte(8) {
			if mask>>bit&1 == 1 {
				positions = append(positions, bit)
			}
		}
		words = append(words, binary.LittleEndian.Uint32(positions[:4]), binary.LittleEndian.Uint32(positions[4:8]))
	}
	return words
}

func (s isa) Transpose() string {
	return s.function("transpose", spec.TransposeSignature, func() {
		dst, dstStride, stride := argument("dst"), argument("dstStride"), argument("srcStride")
		tripleStride := GP64()
		LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, tripleStride)
		quartets := []reg.Register{argument("src")}
		for len(quartets) < s.shape.Lanes/4 {
			next := GP64()
			LEAQ(Mem{Base: quartets[len(quartets)-1], Index: stride, Scale: 4}, next)
			quartets = append(quartets, next)
		}
		cols := argument("cols")
		countDown(cols, 4, func() {
			fetched, below := newLabel("fetched"), GP64()
			TESTQ(U32(12), cols) // once a cache line, ask for that of each row in the next band
			JNZ(LabelRef(fetched))
			LEAQ(Mem{Base: quartets[len(quartets)-1], Index: stride, Scale: 4}, below)
			for range s.shape.Lanes {
				fetch(Mem{Base: below}, 1)
				ADDQ(stride, below)
			}
			Label(fetched)

			// Each 128-bit lane takes a 4×4 block, so that no shuffle has to cross lanes.
			var rows [4]vec
			for i, at := range []Mem{{}, {Index: stride, Scale: 1}, {Index: stride, Scale: 2}, {Index: tripleStride, Scale: 1}} {
				rows[i] = s.vector()
				for lane, quartet := range quartets {
					at.Base = quartet
					s.loadLane(at, lane, rows[i])
				}
			}
			low01, high01 := s.apply(VUNPCKLPS, rows[0], rows[1]), s.apply(VUNPCKHPS, rows[0], rows[1])
			low23, high23 := s.apply(VUNPCKLPS, rows[2], rows[3]), s.apply(VUNPCKHPS, rows[2], rows[3])
			for _, column := range []vec{
				s.apply(VUNPCKLPD, low01, low23), s.apply(VUNPCKHPD, low01, low23),
				s.apply(VUNPCKLPD, high01, high23), s.apply(VUNPCKHPD, high01, high23),
			} {
				VMOVUPS(column, Mem{Base: dst})
				ADDQ(dstStride, dst)
			}
			for _, quartet := range quartets {
				ADDQ(U8(16), quartet)
			}
		})
	})
}

func (s isa) loadLane(from Mem, lane int, to vec) {
	switch {
	case lane == 0 && s.wide():
		VBROADCASTF32X4(from, to)
	case lane == 0:
		VBROADCASTF128(from, to)
	case s.wide():
		VINSERTF32X4(U8(lane), from, to, to)
	default:
		VINSERTF128(U8(lane), from, to, to)
	}
}

func (s isa) Widen() string {
	return s.function("widen", spec.WidenSignature, func() {
		dst, src, divisor := argument("dst"), argument("src"), s.broadcast(slot("divisor"))
		countDown(argument("count"), s.shape.Lanes, func() {
			x := s.vector()
			VPMOVZXBD(Mem{Base: src}, x)
			VMOVUPS(s.Div(s.ToFloat(x), divisor), Mem{Base: dst})
			ADDQ(U8(s.shape.Lanes), src)
			ADDQ(U8(s.bytes()), dst)
		})
	})
}
