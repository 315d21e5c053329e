package x86

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func (s isa) apply(instruction func(...Op), a, b vec) vec {
	v := s.vector()
	instruction(b, a, v)
	return v
}

func (s isa) Add(a, b vec) vec { return s.apply(VADDPS, a, b) }
func (s isa) Sub(a, b vec) vec { return s.apply(VSUBPS, a, b) }
func (s isa) Mul(a, b vec) vec { return s.apply(VMULPS, a, b) }
func (s isa) Div(a, b vec) vec { return s.apply(VDIVPS, a, b) }
func (s isa) Or(a, b vec) vec  { return s.apply(VORPS, a, b) }
func (s isa) Xor(a, b vec) vec { return s.apply(VXORPS, a, b) }

func (s isa) SubIntegers(a, b vec) vec { return s.apply(VPSUBD, a, b) }
func (s isa) MulIntegers(a, b vec) vec { return s.apply(VPMULLD, a, b) }

func (s isa) AtLeast(bound, x vec) vec { return s.apply(VMAXPS, bound, x) }
func (s isa) AtMost(bound, x vec) vec  { return s.apply(VMINPS, bound, x) }

func (s isa) MulAdd(a, b, c vec) vec {
	VFMADD231PS(a, b, c)
	return c
}

func (s isa) Sqrt(x vec) vec {
	v := s.vector()
	VSQRTPS(x, v)
	return v
}

func (s isa) ToFloat(integer vec) vec {
	v := s.vector()
	VCVTDQ2PS(integer, v)
	return v
}

func (s isa) shift(instruction func(...Op), x vec, by int) vec {
	v := s.vector()
	instruction(U8(by), x, v)
	return v
}

func (s isa) ShiftLeft(x vec, by int) vec        { return s.shift(VPSLLD, x, by) }
func (s isa) ShiftRight(x vec, by int) vec       { return s.shift(VPSRLD, x, by) }
func (s isa) ShiftRightSigned(x vec, by int) vec { return s.shift(VPSRAD, x, by) }
