package graph

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
	"github.com/dbn/dbn/internal/tensors"
)

// Solver is SGD or Adam. It works as a stock gorgonia.Solver, and faster in an Update.
// Its settings may change between steps. Weight decay applies to matrices, never to bias vectors.
type Solver interface {
	gorgonia.Solver

	// rule returns the stage that moves a parameter by rate times the solver's own, and the tensors it keeps.
	rule(parameter *tensor.Dense, rate float64) (stage, []*tensor.Dense)
	// unset reports whether the solver has neither a rate nor any step behind it.
	unset() bool
}

var errNoRate = errors.New("the solver's Rate is 0, so nothing would move; set it, as in &graph.Adam{Rate: 0.001}")

// SGD is stochastic gradient descent with momentum:
//
//	velocity = Momentum·velocity − Rate·(gradient + Decay·weight);  weight += velocity
type SGD struct {
	Rate, Momentum, Decay float64

	memory memory
}

// Step updates each parameter from its gradient, and zeroes a gradient that a machine adds up.
func (s *SGD) Step(parameters []gorgonia.ValueGrad) error { return step(s, parameters) }

func (s *SGD) unset() bool { return s.Rate == 0 && len(s.memory) == 0 }

func (s *SGD) rule(parameter *tensor.Dense, rate float64) (stage, []*tensor.Dense) {
	shrink := shrinkage(parameter, rate)
	return stage{function: kernel.Momentum, reads: 1, arguments: func() ([6]float64, kernel.Key) {
		return [6]float64{s.Momentum, -rate * s.Rate, -shrink * s.Rate * s.Decay}, 0
	}}, s.memory.of(parameter, parameter.Shape())
}

// Adam is Kingma and Ba's solver, with weight decay kept apart from the gradient.
type Adam struct {
	Rate, Decay  float64
	Beta1, Beta2 float64 // 0 means 0.9 and 0.999
	Epsilon      float64 // 0 means 1e-8

	memory memory
}

// Step updates each parameter from its gradient, and zeroes a gradient that a machine adds up.
func (a *Adam) Step(parameters []gorgonia.ValueGrad) error { return step(a, parameters) }

func (a *Adam) unset() bool { return a.Rate == 0 && len(a.memory) == 0 }

func (a *Adam) rule(parameter *tensor.Dense, rate float64) (stage, []*tensor.Dense) {
	state := a.memory.of(parameter, parameter.Shape(), parameter.Shape(), tensor.Shape{1})
	count, shrink := state[2], shrinkage(parameter, rate)
	return stage{function: kernel.Adam, reads: 2, arguments: func() ([6]float64, kernel.Key) {
		steps := tensors.Largest(count) + 1
		tensors.Write(count, []float64{steps})
		beta1, beta2 := cmp.Or(a.Beta1, 0.9), cmp.Or(a.Beta2, 0.999)
		bias1, bias2 := 1-math.Pow(beta1, steps), math.Sqrt(1-math.Pow(beta2, steps))
		return [6]float64{1 - beta1, 1 - beta2, cmp.Or(a.Epsilon, 1e-8) * bias2, -rate * a.Rate * bias2 / bias1, 1 - shrink*a.Rate*a.Decay}, 0
	}}, state
}

// shrinkage is the factor on weight decay, which pulls towards zero on the way up as well as down.
func shrinkage(parameter *tensor.Dense, rate float64) float64 {
	if parameter.Dims() < 2 {
		return 0
	}
	return math.Abs(rate)
}

// memory is a solver's state for each parameter, in whichever graphs that parameter appears.
type memory map[*byte][]*tensor.Dense

func (m *memory) of(parameter *tensor.Dense, shapes ...tensor.Shape) []*tensor.Dense {
	if *m == nil {
		*m = memory{}
	}
	key := tensors.Address(parameter)
	for _, shape := range shapes[len((*m)[key]):] {
		(*m)[key] = append((*m)[key], tensors.Zeros(parameter.Dtype(), shape...))
	}
	return (*m)[key]
}

func step(solver Solver, parameters []gorgonia.ValueGrad) error {
	return guard("solver", func() error {
		for i, p := range parameters {
			if err := steppable(p); err != nil {
				return fmt.Errorf("parameter %d: %w", i+1, err)
			}
		}
		if solver.unset() {
			return errNoRate
		}
		for i, p := range parameters {
			if n, isNode := p.(*Node); isNode && slices.Contains(parameters[:i], gorgonia.ValueGrad(n)) {
				continue // an encoder and its RBM list the same weights
			}
			gradient, _ := p.Grad()
			if gradient.Dtype() == tensor.Float32 {
				stepOne[float32](solver, p.Value(), gradient)
			} else {
				stepOne[float64](solver, p.Value(), gradient)
			}
			if accumulates(p, gradient) {
				gorgonia.ZeroValue(gradient)
			}
		}
		return nil
	})
}

func steppable(p gorgonia.ValueGrad) error {
	gradient, err := p.Grad()
	value := p.Value()
	t, isTensor := value.(*tensor.Dense)
	switch {
	case err != nil || gradient == nil:
		return errors.New("it has no gradient: call gorgonia.Grad, and run the machine, before the solver")
	case value == nil || value.Dtype() != gradient.Dtype() || size(value.Shape()) != size(gradient.Shape()):
		return errors.New("it and its gradient differ in type or shape")
	case value.Dtype() != tensor.Float32 && value.Dtype() != tensor.Float64:
		return fmt.Errorf("want float32 or float64, got %v", value.Dtype())
	case isTensor && !tensors.Plain(t):
		return errors.New("it is a view with gaps; materialise it")
	}
	return nil
}

// accumulates reports whether a gradient adds up from run to run, as under BindDualValues. If it is a node's
// own value instead, it may be shared with another parameter, or be gorgonia's global constant 1.
func accumulates(p gorgonia.ValueGrad, gradient gorgonia.Value) bool {
	n, isNode := p.(*Node)
	return !isNode || n.Deriv() == nil || n.Deriv().Value() != gradient
}

func stepOne[T kernel.Float](solver Solver, value, gradient gorgonia.Value) {
	parameter, isTensor := value.(*tensor.Dense)
	if !isTensor {
		parameter = tensor.New(tensor.WithShape(1), tensor.WithBacking(elements[T](value)))
	}
	rule, state := solver.rule(parameter, 1)
	rows, cols := asMatrix(parameter.Shape())
	view := func(v gorgonia.Value) kernel.Matrix[T] { return kernel.Dense(elements[T](v), rows, cols) }
	var operands []kernel.Matrix[T]
	for _, t := range state[:rule.reads] {
		operands = append(operands, view(t))
	}
	kernel.Apply(view(parameter), view(gradient), []kernel.Stage[T]{bind(rule, operands, rows)})
}
