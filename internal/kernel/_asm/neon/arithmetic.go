package neon

import "fmt"

// compute records an instruction that reads the inputs and writes a new value.
func (e *element) compute(emit func(to vector), inputs ...Value) Value {
	result := &value{}
	e.steps = append(e.steps, step{result: result, inputs: inputs, emit: func() { emit(result.register) }})
	return result
}

func (e *element) apply(op operation, a, b Value) Value {
	return e.compute(func(to vector) { op(e.routine, to, a.register, b.register) }, a, b)
}

func (e *element) Zero() Value { return e.Bits(0) }

func (e *element) Bits(word uint32) Value {
	return e.constant(fmt.Sprint(word), func(to vector) { e.fill(to, word) })
}

func (e *element) Add(a, b Value) Value { return e.apply(fadd, a, b) }
func (e *element) Sub(a, b Value) Value { return e.apply(fsub, a, b) }
func (e *element) Mul(a, b Value) Value { return e.apply(fmul, a, b) }
func (e *element) Div(a, b Value) Value { return e.apply(fdiv, a, b) }
func (e *element) Or(a, b Value) Value  { return e.apply(orr, a, b) }
func (e *element) Xor(a, b Value) Value { return e.apply(eor, a, b) }

func (e *element) SubIntegers(a, b Value) Value { return e.apply(sub, a, b) }
func (e *element) MulIntegers(a, b Value) Value { return e.apply(mul, a, b) }

func (e *element) MulAdd(a, b, c Value) Value {
	sum := e.compute(func(to vector) { fmla(e.routine, to, a.register, b.register) }, c, a, b)
	e.steps[len(e.steps)-1].accumulates = true
	return sum
}

func (e *element) AtLeast(bound, x Value) Value {
	if bound != e.constants[fmt.Sprint(0)] {
		return e.apply(fmax, x, bound)
	}
	// FMAX would turn −0 into +0. The maximum of x and itself flushes a denormal.
	return e.apply(bic, e.apply(fmax, x, x), e.apply(fcmgt, bound, x))
}

func (e *element) AtMost(bound, x Value) Value { return e.apply(fmin, x, bound) }

func (e *element) WhereLess(a, b, x Value) Value { return e.apply(and, e.apply(fcmgt, b, a), x) }

func (e *element) Sqrt(x Value) Value {
	return e.compute(func(to vector) { e.sqrt(to, x.register) }, x)
}

func (e *element) ToFloat(integer Value) Value {
	return e.compute(func(to vector) { e.toFloat(to, integer.register) }, integer)
}

func (e *element) shift(mnemonic string, x Value, by int) Value {
	return e.compute(func(to vector) { e.emit("%s $%d, V%d.S4, V%d.S4", mnemonic, by, x.register, to) }, x)
}

func (e *element) ShiftLeft(x Value, by int) Value  { return e.shift("VSHL", x, by) }
func (e *element) ShiftRight(x Value, by int) Value { return e.shift("VUSHR", x, by) }

func (e *element) ShiftRightSigned(x Value, by int) Value {
	return e.compute(func(to vector) { e.shiftRightSigned(to, x.register, by) }, x)
}
