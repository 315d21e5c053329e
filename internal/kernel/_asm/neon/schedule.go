package neon

import "slices"

// Value is a vector in a formula.
type Value = *value

type value struct {
	register vector
	constant bool // whether it keeps its register for the whole kernel
}

// step is an instruction that waits for its registers.
type step struct {
	result      Value // nil for a store
	inputs      []Value
	accumulates bool // whether the result starts as the first input
	emit        func()
}

// interleave takes a step from each of several equal programs in turn. A formula is one long chain of
// dependent instructions, so a core needs several side by side to keep its pipes busy.
func interleave(programs [][]step) (steps []step) {
	for i := range programs[0] {
		for _, program := range programs {
			steps = append(steps, program[i])
		}
	}
	return steps
}

// assign gives each result a register from first on, and reports whether there were enough.
func assign(steps []step, first vector) bool {
	lastUse := map[Value]int{}
	for i, s := range steps {
		for _, input := range s.inputs {
			lastUse[input] = i
		}
	}
	var busy [vectorRegisters]bool
	for i, s := range steps {
		ends := func(v Value) bool { return !v.constant && lastUse[v] == i }
		// The result takes a register before the inputs leave theirs, so that a copy into it spoils none.
		switch free := slices.Index(busy[first:], false); {
		case s.result == nil:
		case len(s.inputs) > 0 && ends(s.inputs[0]):
			s.result.register = s.inputs[0].register
		case free < 0:
			return false
		default:
			s.result.register = first + vector(free)
		}
		for _, input := range s.inputs {
			if ends(input) {
				busy[input.register] = false
			}
		}
		if s.result != nil {
			busy[s.result.register] = true
		}
	}
	return true
}

func (r *routine) perform(steps []step) {
	if !assign(steps, vector(r.vectors)) {
		panic("out of vector registers")
	}
	for _, s := range steps {
		if s.accumulates && s.result.register != s.inputs[0].register {
			r.copy(s.result.register, s.inputs[0].register)
		}
		s.emit()
	}
}
