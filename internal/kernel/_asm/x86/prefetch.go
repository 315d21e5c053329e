package x86

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const cacheLine = 64

// own asks for cache lines in order to write them, taking them from any other core that has a copy.
// Go's assembler lacks PREFETCHW, so its encoding on the address in AX is spelled out.
func own(from Mem, lines int) {
	LEAQ(from, reg.RAX)
	for range lines {
		for _, code := range []U8{0x0f, 0x0d, 0x08} {
			Instruction(&ir.Instruction{Opcode: "BYTE", Operands: []Op{code}, Inputs: []Op{reg.RAX}})
		}
		ADDQ(U8(cacheLine), reg.RAX)
	}
}

// fetch asks for cache lines in order to read them.
func fetch(from Mem, lines int) {
	for line := range lines {
		PREFETCHT1(from.Offset(line * cacheLine))
	}
}

// fetchEpilogue asks for the next row of the epilogue's result and operands, where they are not nil,
// so that they arrive while the product is computed.
func (s isa) fetchEpilogue(vectors int) {
	lines := (vectors*s.bytes()+cacheLine-1)/cacheLine + 1 // rows need not be aligned
	for i, prefetch := range []func(Mem, int){own, fetch, fetch} {
		skip, row := newLabel("fetched"), clone(item("ahead", i))
		TESTQ(row, row)
		JZ(LabelRef(skip))
		prefetch(Mem{Base: row}, lines)
		ADDQ(item("aheadStrides", i), row)
		MOVQ(row, item("ahead", i))
		Label(skip)
	}
}

// fetchUpcoming asks for a few more rows of the part of an operand that will be needed next.
func fetchUpcoming() {
	left, each, bytes := item("upcoming", 0), item("upcoming", 1), item("upcoming", 2)
	skip := newLabel("fetched")
	CMPQ(left, U8(0))
	JLE(LabelRef(skip))
	row, rows := clone(item("ahead", 3)), clone(each)
	SUBQ(rows, left)
	countDown(rows, 1, func() {
		line, end := clone(row), clone(bytes)
		countDown(end, cacheLine, func() {
			fetch(Mem{Base: line}, 1)
			ADDQ(U8(cacheLine), line)
		})
		ADDQ(item("aheadStrides", 3), row)
	})
	MOVQ(row, item("ahead", 3))
	Label(skip)
}
