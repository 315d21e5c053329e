package x86

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/dbn/dbn/internal/kernel/_asm/spec"
)

// isa is all that differs between the instruction sets: widths, masks and comparisons.
type isa struct{ shape spec.Shape }

func (s isa) Shape() spec.Shape { return s.shape }

type vec = reg.VecVirtual

// Predicates of VCMPPS.
const (
	less     = 0x11
	notEqual = 0x04 // true for NaN, so that a NaN is never skipped as a zero
)

func (s isa) wide() bool { return s.shape.Lanes == 16 }
func (s isa) bytes() int { return 4 * s.shape.Lanes }

func (s isa) registers() int {
	if s.wide() {
		return 32
	}
	return 16
}

func (s isa) vector() vec {
	if s.wide() {
		return ZMM()
	}
	return YMM()
}

// function emits a kernel that runs with denormals flushed to zero, and returns its name.
func (s isa) function(name, signature string, body func()) string {
	const flushToZero, denormalsAreZero = 1 << 15, 1 << 6

	name += s.shape.Name
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
	callers, ours, mode := AllocLocal(4), AllocLocal(4), GP32()
	VSTMXCSR(callers)
	MOVL(callers, mode)
	ORL(U32(flushToZero|denormalsAreZero), mode)
	MOVL(mode, ours)
	VLDMXCSR(ours)
	body()
	VLDMXCSR(callers)
	VZEROUPPER()
	RET()
	return name
}

var labelCount int

func newLabel(name string) string {
	labelCount++
	return fmt.Sprintf("%s%d", name, labelCount)
}

// countDown repeats body, taking step from counter each time, while the counter is positive.
func countDown(counter Op, step int, body func()) {
	top := newLabel("loop")
	Label(top)
	body()
	SUBQ(U8(step), counter)
	JG(LabelRef(top))
}

// whileLess repeats body, adding one to index each time, while it is less than end.
func whileLess(index, end reg.Register, body func()) {
	top, test := newLabel("loop"), newLabel("test")
	JMP(LabelRef(test))
	Label(top)
	body()
	INCQ(index)
	Label(test)
	CMPQ(index, end)
	JL(LabelRef(top))
}

func argument(name string) reg.Register { return Load(Param(name), GP64()) }

// slot is an argument in its place on the stack, for when registers run short.
func slot(name string) Mem { return must(Param(name).Resolve()).Addr }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func clone(from Op) reg.Register {
	to := GP64()
	MOVQ(from, to)
	return to
}

var tables = map[string]Mem{}

// table returns read-only words, defined once under their name.
func table(name string, words ...uint32) Mem {
	if _, defined := tables[name]; !defined {
		tables[name] = GLOBL(name, RODATA|NOPTR)
		for i, word := range words {
			DATA(4*i, U32(word))
		}
	}
	return tables[name]
}

func (s isa) broadcast(from Mem) vec {
	v := s.vector()
	VBROADCASTSS(from, v)
	return v
}

func stored(word uint32) Mem { return table(fmt.Sprintf("word%08x", word), word) }

func (s isa) Bits(word uint32) vec { return s.broadcast(stored(word)) }

func (s isa) number(x float64) vec { return s.Bits(math.Float32bits(float32(x))) }

func (s isa) Zero() vec {
	v := s.vector()
	VXORPS(v, v, v)
	return v
}

// laneNumbers is 0, 1, 2, … as integers.
func (s isa) laneNumbers() vec {
	return s.load(table("laneNumbers", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), nil)
}

func (s isa) spread(word reg.Register) vec {
	v := s.vector()
	VMOVQ(word, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

// tailMask selects the lanes of the last, partial vector in a row of the given length.
func (s isa) tailMask(length Op) reg.Register {
	count := clone(length)
	ANDQ(U8(s.shape.Lanes-1), count)
	mask := reg.Register(s.vector())
	if s.wide() {
		mask = K()
	}
	VPCMPGTD(s.laneNumbers(), s.spread(count), mask)
	return mask
}

// load reads a vector; with a mask, it touches only the chosen lanes and zeroes the rest.
func (s isa) load(from Mem, mask reg.Register) vec {
	v := s.vector()
	switch {
	case mask == nil:
		VMOVUPS(from, v)
	case s.wide():
		VMOVUPS_Z(from, mask, v)
	default:
		VMASKMOVPS(from, mask, v)
	}
	return v
}

func (s isa) store(v vec, to Mem, mask reg.Register) {
	switch {
	case mask == nil:
		VMOVUPS(v, to)
	case s.wide():
		VMOVUPS(v, mask, to)
	default:
		VMASKMOVPS(v, mask, to)
	}
}

func (s isa) WhereLess(a, b, x vec) vec {
	v := s.vector()
	if s.wide() {
		mask := K()
		VCMPPS(U8(less), b, a, mask)
		VMOVAPS_Z(x, mask, v)
		return v
	}
	VCMPPS(U8(less), b, a, v)
	VANDPS(x, v, v)
	return v
}

// acrossRow calls body for each vector of a row, with its byte offset; the last may be masked.
func (s isa) acrossRow(length Op, tail reg.Register, body func(offset, mask reg.Register)) {
	top, test, done := newLabel("vector"), newLabel("test"), newLabel("done")
	offset, whole := GP64(), clone(length)
	XORQ(offset, offset)
	ANDQ(I8(-s.shape.Lanes), whole)
	SHLQ(U8(2), whole)
	JMP(LabelRef(test))
	Label(top)
	body(offset, nil)
	ADDQ(U8(s.bytes()), offset)
	Label(test)
	CMPQ(offset, whole)
	JL(LabelRef(top))
	TESTQ(U32(s.shape.Lanes-1), length)
	JZ(LabelRef(done))
	body(offset, tail)
	Label(done)
}
