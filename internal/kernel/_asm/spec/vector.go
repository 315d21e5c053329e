package spec

// Arithmetic emits operations on vectors of 32-bit lanes. Each is exact or exactly rounded, never an
// approximate reciprocal or root: those differ between processors.
type Arithmetic[V any] interface {
	Zero() V
	Bits(word uint32) V // in every lane

	Add(a, b V) V
	Sub(a, b V) V
	Mul(a, b V) V
	Div(a, b V) V
	Sqrt(x V) V
	MulAdd(a, b, c V) V    // a·b + c, rounded once; it uses up c
	AtLeast(bound, x V) V  // keeps a NaN in x, and a zero's sign
	AtMost(bound, x V) V   // keeps a NaN in x; the bound is not zero
	WhereLess(a, b, x V) V // x in the lanes where a < b, and zero elsewhere

	Or(a, b V) V
	Xor(a, b V) V
	SubIntegers(a, b V) V
	MulIntegers(a, b V) V
	ShiftLeft(x V, by int) V
	ShiftRight(x V, by int) V
	ShiftRightSigned(x V, by int) V
	ToFloat(integer V) V
}

// Element is one vector's place in every operand of an elementwise kernel.
type Element[V any] interface {
	Arithmetic[V]
	Get(operand int) V
	Set(operand int, v V)
	Coefficient(i int) V
	Salt(i int) V
	Position() V // the random generator's counter
}
