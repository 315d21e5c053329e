package x86

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/dbn/dbn/internal/kernel/_asm/spec"
)

// element is one vector's place in every operand.
type element struct {
	isa
	constants    *constants
	rows         []reg.Register
	offset, mask reg.Register
	position     vec
}

func (e element) at(operand int) Mem     { return Mem{Base: e.rows[operand], Index: e.offset, Scale: 1} }
func (e element) Get(operand int) vec    { return e.load(e.at(operand), e.mask) }
func (e element) Set(operand int, v vec) { e.store(v, e.at(operand), e.mask) }
func (e element) Coefficient(i int) vec  { return e.constants.get(item("coefficients", i)) }
func (e element) Salt(i int) vec         { return e.constants.get(item("salts", i)) }
func (e element) Bits(word uint32) vec   { return e.constants.get(stored(word)) }
func (e element) MulAdd(a, b, c vec) vec { return e.isa.MulAdd(a, b, e.constants.expendable(c)) }
func (e element) Position() vec          { return e.position }

func item(array string, i int) Mem { return must(Param(array).Index(i).Resolve()).Addr }

func (s isa) Elementwise(f spec.Function[vec]) string {
	return s.function(f.Kernel(), spec.ElementwiseSignature, func() {
		e := element{isa: s, constants: &constants{isa: s}}
		for i := range f.Operands {
			e.rows = append(e.rows, clone(item("operands", i)))
		}
		cols, first := argument("cols"), argument("first")
		tail := s.tailMask(cols)
		rows := argument("rows")
		e.constants.around(func() {
			countDown(rows, 1, func() {
				if f.Random {
					e.position = s.apply(VPADDD, s.spread(first), s.laneNumbers())
					ADDQ(slot("pitch"), first)
				}
				s.acrossRow(cols, tail, func(offset, mask reg.Register) {
					e.offset, e.mask = offset, mask
					f.Emit(e)
					if f.Random {
						VPADDD(e.Bits(uint32(s.shape.Lanes)), e.position, e.position)
					}
				})
				for i, row := range e.rows {
					ADDQ(item("strides", i), row)
				}
			})
		})
	})
}
