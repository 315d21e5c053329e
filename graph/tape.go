package graph

import (
	"reflect"

	"gorgonia.org/gorgonia"
)

// newTape compiles a graph for a stock tape machine, and returns what runs it once.
//
// RunAll hands each run to another thread and back, which takes as long as a small net's arithmetic.
// Run stays on the caller's thread, but gorgonia exports no way to get the instructions that it takes.
func newTape(g *gorgonia.ExprGraph) func() error {
	machine := gorgonia.NewTapeMachine(g)
	run := withField(machine.Run, machine.Prog(), "instructions")
	return func() error {
		defer machine.Reset()
		return run()
	}
}

// withField binds a function to an unexported field of a struct.
func withField[Field any](f func(Field) error, pointer any, name string) func() error {
	field := reflect.ValueOf(pointer).Elem().FieldByName(name)
	value := reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Interface().(*Field)
	return func() error { return f(*value) }
}
