package neon

import (
	"fmt"

	"github.com/mmcloughlin/avo/gotypes"
)

// routine is a function that is being emitted: its arguments, registers and control flow.
type routine struct {
	file                       *File
	signature                  *gotypes.Signature
	registers, vectors, labels int // how many are taken
}

// register is a general register, and vector a vector register.
type (
	register int
	vector   int
)

const (
	scratch          register = 0  // holds a value for a few instructions
	platformRegister register = 18 // macOS and Windows reserve it
	lastRegister     register = 26 // R27 is the assembler's, R28 is g, and the rest hold the frame

	vectorRegisters = 32
)

func (g register) String() string { return fmt.Sprintf("R%d", int(g)) }

func (r *routine) register() register {
	r.registers++
	switch g := register(r.registers); {
	case g == platformRegister:
		return r.register()
	case g > lastRegister:
		panic("out of general registers")
	default:
		return g
	}
}

func (r *routine) vector() vector {
	if r.vectors == vectorRegisters {
		panic("out of vector registers")
	}
	r.vectors++
	return vector(r.vectors - 1)
}

func (r *routine) vectorGroup(n int) []vector {
	group := make([]vector, n)
	for i := range group {
		group[i] = r.vector()
	}
	return group
}

func (r *routine) emit(format string, args ...any) {
	fmt.Fprintf(&r.file.code, "\t"+format+"\n", args...)
}

func address(c gotypes.Component) string { return must(c.Resolve()).Addr.Asm() }

// slot is an argument's place on the stack, and item that of one element of an array.
func (r *routine) slot(name string) string { return address(r.signature.Params().Lookup(name)) }

func (r *routine) item(array string, i int) string {
	return address(r.signature.Params().Lookup(array).Index(i))
}

func (r *routine) clone(from any) register {
	to := r.register()
	r.emit("MOVD %s, %s", from, to)
	return to
}

func (r *routine) argument(name string) register { return r.clone(r.slot(name)) }

func (r *routine) newLabel(name string) string {
	r.labels++
	return fmt.Sprint(name, r.labels)
}

func (r *routine) place(label string) { fmt.Fprintf(&r.file.code, "\n%s:\n", label) }

// unlessZero skips body if g is zero.
func (r *routine) unlessZero(g register, body func()) {
	skip := r.newLabel("skip")
	r.emit("CBZ %s, %s", g, skip)
	body()
	r.place(skip)
}

// countDown repeats body, taking step from counter each time, while the counter is positive.
func (r *routine) countDown(counter register, step int, body func()) {
	top := r.newLabel("loop")
	r.place(top)
	body()
	r.emit("SUBS $%d, %s", step, counter)
	r.emit("BGT %s", top)
}

// inSteps covers a length with the first step for as long as that fits, then with the next, and so on.
// NEON has no masks, so a last step of one is how a row ends without touching what follows it.
func (r *routine) inSteps(length register, steps []int, body func(step int)) {
	left := r.clone(length)
	for _, step := range steps {
		top, done := r.newLabel("loop"), r.newLabel("done")
		r.emit("SUBS $%d, %s", step, left)
		r.emit("BLT %s", done)
		r.place(top)
		body(step)
		r.emit("SUBS $%d, %s", step, left)
		r.emit("BGE %s", top)
		r.place(done)
		r.emit("ADD $%d, %s", step, left)
	}
}
