package graph

import (
	"errors"
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
	"github.com/dbn/dbn/internal/tensors"
)

// Program is the part of a graph that some outputs and updates need, fused, on a tape machine.
// It reads the graph's inputs afresh on each run. One goroutine may use it at a time.
type Program struct {
	graph      *gorgonia.ExprGraph
	runTape    func() error
	pace       pace
	inputs     []binding
	outputs    map[*Node]*Node
	state      map[string]*tensor.Dense
	stateNames map[*Node]string // of the updated inputs
	trained    gorgonia.Nodes
}

// binding ties an input of the caller's graph to its copy in the program's.
type binding struct{ theirs, ours *Node }

// Compile makes a program that computes the outputs and then applies the updates. Stock ops may be among
// the nodes. A product whose only reader is an elementwise op or an update is fused with it; to read
// such a node, name it as an output. The results are the same either way. gorgonia.Read has no effect
// on a program.
func Compile(outputs gorgonia.Nodes, updates ...Update) (*Program, error) {
	if _, err := kernel.InstructionSet(); err != nil {
		return nil, err
	}
	c, err := newCompiler(outputs, updates)
	if err != nil {
		return nil, err
	}
	err = guard("compile", func() error {
		if c.translate(outputs, updates); c.b.err == nil {
			c.program.runTape = newTape(c.b.graph)
		}
		return c.b.err
	})
	if err != nil {
		return nil, err
	}
	return c.program, nil
}

// Run runs the program once.
func (p *Program) Run() error {
	for _, input := range p.inputs {
		switch value := input.theirs.Value(); {
		case value == nil:
			return fmt.Errorf("input %s has no value; bind one with gorgonia.Let", input.theirs.Name())
		case value != input.ours.Value():
			if err := p.rebind(input, value); err != nil {
				return fmt.Errorf("input %s: %w", input.theirs.Name(), err)
			}
		}
	}
	return p.pace.run(p.runTape)
}

func (p *Program) rebind(input binding, value gorgonia.Value) error {
	if name, updated := p.stateNames[input.theirs]; updated {
		t, _ := value.(*tensor.Dense)
		if !tensors.Plain(t) {
			return errors.New("it is updated in place, so it must hold a contiguous tensor")
		}
		p.state[name] = t
	}
	return gorgonia.Let(input.ours, value)
}

// Value returns an output of the last run, or nil if the node is no output. The next run overwrites it.
func (p *Program) Value(output *Node) gorgonia.Value {
	if n, ok := p.outputs[output]; ok {
		return n.Value()
	}
	return nil
}

// Float64s returns a copy of the elements of an output, whatever its type.
func (p *Program) Float64s(output *Node) []float64 {
	value := p.Value(output)
	switch {
	case value == nil:
		return nil
	case value.Dtype() == tensor.Float32:
		return tensors.Converted[float64](elements[float32](value))
	}
	return tensors.Converted[float64](elements[float64](value))
}

// State returns, by name, every tensor that a run changes: the updated inputs and their solvers' memory.
// With the Random, it is all that is needed to resume.
func (p *Program) State() map[string]*tensor.Dense { return p.state }

// Parameters returns the inputs that a solver updates.
func (p *Program) Parameters() gorgonia.Nodes { return p.trained }

// Graph returns the fused graph that the machine runs, for drawing.
func (p *Program) Graph() *gorgonia.ExprGraph { return p.graph }

// String lists the size of the program.
func (p *Program) String() string { return fmt.Sprintf("program of %d nodes", len(p.graph.AllNodes())) }

// guard turns gorgonia's panics into errors.
func guard(what string, do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: %v", what, cause)
		}
	}()
	return do()
}
