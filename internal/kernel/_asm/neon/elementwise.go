package neon

import (
	"slices"

	"github.com/dbn/dbn/internal/kernel/_asm/spec"
)

// Elementwise keeps every constant in a register, and takes as many vectors at once as the rest allow.
func (f *File) Elementwise(function spec.Function[Value]) string {
	return f.flushingKernel(function.Kernel(), spec.ElementwiseSignature, func(r *routine) {
		w := &walk{routine: r, function: function, constants: map[string]Value{}}
		var rows, strides []register
		for i := range function.Operands {
			rows, strides = append(rows, r.clone(r.item("operands", i))), append(strides, r.clone(r.item("strides", i)))
			w.cursors = append(w.cursors, r.register())
		}
		var first, pitch register
		if function.Random {
			first, pitch, w.counter = r.argument("first"), r.argument("pitch"), r.register()
		}
		w.record(1) // loads the constants, ahead of the loops
		widest := 4 * lanes
		for widest > lanes && !assign(w.record(widest), vector(r.vectors)) {
			widest /= 2
		}

		cols := r.argument("cols")
		r.countDown(r.argument("rows"), 1, func() {
			for i, cursor := range w.cursors {
				r.startRow(cursor, rows[i], strides[i])
			}
			if function.Random {
				r.startRow(w.counter, first, pitch)
			}
			r.inSteps(cols, slices.Compact([]int{widest, lanes, 1}), func(count int) {
				r.perform(w.record(count))
				for _, cursor := range w.cursors {
					r.emit("ADD $%d, %s", count*laneBytes, cursor)
				}
			})
		})
	})
}

// startRow sets the cursor to row, and moves row on to the next.
func (r *routine) startRow(cursor, row, stride register) {
	r.emit("MOVD %s, %s", row, cursor)
	r.emit("ADD %s, %s", stride, row)
}

// walk is an elementwise kernel's way along a row.
type walk struct {
	*routine
	function  spec.Function[Value]
	cursors   []register // by operand
	counter   register   // the position of the next draw
	constants map[string]Value
}

// record lists the steps that compute one column, or a whole number of vectors.
func (w *walk) record(columns int) []step {
	var programs [][]step
	for first := 0; first < columns; first += lanes {
		e := &element{walk: w, offset: first * laneBytes, count: min(columns, lanes)}
		w.function.Emit(e)
		programs = append(programs, e.steps)
	}
	return interleave(programs)
}

// constant emits load the first time that it meets a name.
func (w *walk) constant(name string, load func(to vector)) Value {
	if w.constants[name] == nil {
		w.constants[name] = &value{register: w.vector(), constant: true}
		load(w.constants[name].register)
	}
	return w.constants[name]
}

func (w *walk) parameter(array string, i int) Value {
	slot := w.item(array, i)
	return w.constant(slot, func(to vector) { w.broadcast(to, slot) })
}

// element is a spec.Element that records its steps.
type element struct {
	*walk
	offset, count int // in bytes from the cursors, and in lanes
	position      Value
	steps         []step
}

func (e *element) Coefficient(i int) Value { return e.parameter("coefficients", i) }
func (e *element) Salt(i int) Value        { return e.parameter("salts", i) }

func (e *element) Get(operand int) Value {
	return e.compute(func(to vector) { e.load(to, e.cursors[operand], e.offset, e.count) })
}

func (e *element) Set(operand int, v Value) {
	e.steps = append(e.steps, step{inputs: []Value{v}, emit: func() { e.store(v.register, e.cursors[operand], e.offset, e.count) }})
}

func (e *element) Position() Value {
	if e.position == nil {
		first := e.compute(func(to vector) {
			e.spread(to, e.counter)
			e.emit("ADD $%d, %s", e.count, e.counter)
		})
		e.position = e.apply(add, first, e.constant("laneNumbers", e.laneNumbers))
	}
	return e.position
}
