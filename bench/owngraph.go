package main

import (
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/layers"
)

// runOwnGraph trains a classifier as docs/composition.md shows: our stack under a stock product, in a loop of
// the user's own. It is endless.
func (j job) runOwnGraph(pause func() error) error {
	stack, err := j.untrainedStack()
	if err != nil {
		return err
	}
	width, classes := j.set.Width(), len(j.set.Classes)
	head, err := layers.NewDense(stack.Top().Hidden, layers.Softmax().Of(classes), 1)
	if err != nil {
		return err
	}

	b := graph.NewBuilder(gorgonia.NewGraph(), nil)
	x, y := b.Input("x", tensor.Float32, j.Batch, width), b.Input("y", tensor.Float32, j.Batch, classes)
	encoder := stack.In(b.Graph())
	codes := b.Check(encoder.Forward(x))
	weights, bias := head.Nodes(b)
	if b.Err() != nil {
		return b.Err()
	}
	cost := b.Mean(b.SoftmaxCrossEntropy(b.Add(b.Check(gorgonia.Mul(codes, weights)), bias), y))
	stepper := compiledStep
	if j.Kind == ownGraphOnTape {
		stepper = tapeStep
	}
	step, err := stepper(b, cost, append(encoder.Learnables(), weights, bias), &graph.SGD{Rate: j.Rate, Momentum: 0.9})

	for first := 0; err == nil; first += j.Batch {
		rows, labels := x.Value().Data().([]float32), y.Value().Data().([]float32)
		clear(labels)
		for i := range j.Batch {
			row := (first + i) % j.set.Len()
			j.set.Read(rows[i*width:][:width], row)
			labels[i*classes+j.set.Labels[row]] = 1
		}
		if err = step(); err == nil {
			err = pause()
		}
	}
	return err
}

func compiledStep(b *graph.Builder, cost *graph.Node, learnables gorgonia.Nodes, solver graph.Solver) (func() error, error) {
	updates := b.Minimize(solver, cost, learnables...)
	if b.Err() != nil {
		return nil, b.Err()
	}
	program, err := graph.Compile(gorgonia.Nodes{cost}, updates...)
	return program.Run, err
}

func tapeStep(b *graph.Builder, cost *graph.Node, learnables gorgonia.Nodes, solver graph.Solver) (func() error, error) {
	if b.Grad(cost, learnables...); b.Err() != nil {
		return nil, b.Err()
	}
	machine := gorgonia.NewTapeMachine(b.Graph(), gorgonia.BindDualValues(learnables...), gorgonia.WithEngine(graph.Engine{}))
	return func() error {
		defer machine.Reset()
		if err := machine.RunAll(); err != nil {
			return err
		}
		return solver.Step(gorgonia.NodesToValueGrads(learnables))
	}, nil
}
