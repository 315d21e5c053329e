package layers_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
)

// host is a user's graph. All hosts draw the same inputs and stacks, if asked in the same order.
type host struct {
	*testing.T
	g      *gorgonia.ExprGraph
	dtype  tensor.Dtype
	source *rand.Rand
}

func newHost(t *testing.T, dtype tensor.Dtype) host {
	return host{t, gorgonia.NewGraph(), dtype, rand.New(rand.NewPCG(1, 2))}
}

func (h host) check(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h host) node(n *layers.Node, err error) *layers.Node {
	h.Helper()
	h.check(err)
	return n
}

func (h host) random(shape ...int) *tensor.Dense {
	values := make([]float64, tensor.Shape(shape).TotalSize())
	for i := range values {
		values[i] = 2*h.source.Float64() - 1
	}
	return tensors.Of(h.dtype, values, shape...)
}

func (h host) input(value *tensor.Dense) *layers.Node {
	return gorgonia.NodeFromAny(h.g, value, gorgonia.WithName(fmt.Sprint("input ", len(h.g.AllNodes()))))
}

func (h host) stack(widths ...int) (stack layers.Stack) {
	for i, hidden := range widths[1:] {
		stack = append(stack, &layers.RBM{
			Visible: layers.Bernoulli().Of(widths[i]), Hidden: layers.Bernoulli().Of(hidden),
			Weights: h.random(widths[i], hidden), VisibleBias: h.random(widths[i]), HiddenBias: h.random(hidden),
		})
	}
	return stack
}

// forwarder is an Encoder, or its twin.
type forwarder interface {
	Forward(*layers.Node) (*layers.Node, error)
	Learnables() gorgonia.Nodes
}

// stockTwin is a stack's upward pass in stock ops alone, on a copy of its weights.
type stockTwin gorgonia.Nodes

func (h host) twin(stack layers.Stack) (twin stockTwin) {
	for _, rbm := range stack.Clone() {
		twin = append(twin, h.input(rbm.Weights), h.input(rbm.HiddenBias))
	}
	return twin
}

func (s stockTwin) Learnables() gorgonia.Nodes { return gorgonia.Nodes(s) }

func (s stockTwin) Forward(x *layers.Node) (*layers.Node, error) {
	must := gorgonia.Must
	for layer := range slices.Chunk(s, 2) {
		x = must(gorgonia.Sigmoid(must(gorgonia.BroadcastAdd(must(gorgonia.Mul(x, layer[0])), layer[1], nil, []byte{0}))))
	}
	return x, nil
}

// run runs the graph on a stock machine, and returns the elements of some nodes.
func (h host) run(outputs ...*layers.Node) (values [][]float64) {
	h.Helper()
	read := make([]gorgonia.Value, len(outputs))
	for i, n := range outputs {
		gorgonia.Read(n, &read[i])
	}
	h.check(gorgonia.NewTapeMachine(h.g).RunAll())
	for _, value := range read {
		values = append(values, tensors.Read[float64](value.(*tensor.Dense)))
	}
	return values
}

func (h host) grad(cost *layers.Node, inputs ...*layers.Node) gorgonia.Nodes {
	h.Helper()
	gradients, err := gorgonia.Grad(cost, inputs...)
	h.check(err)
	return gradients
}

func (h host) meanSquare(x *layers.Node) *layers.Node {
	return h.node(gorgonia.Mean(h.node(gorgonia.Square(x))))
}

func (h host) agree(got, want [][]float64) bool {
	tolerance := map[tensor.Dtype]float64{tensor.Float32: 1e-5, tensor.Float64: 1e-12}[h.dtype]
	return slices.EqualFunc(got, want, func(got, want []float64) bool {
		return slices.EqualFunc(got, want, func(x, y float64) bool { return math.Abs(x-y) <= tolerance })
	})
}

func (h host) wantSame(got, want [][]float64) {
	h.Helper()
	if !h.agree(got, want) {
		h.Errorf("\n got %v\nwant %v", got, want)
	}
}

func upwardParameters(stack layers.Stack) (values [][]float64) {
	for _, rbm := range stack {
		values = append(values, tensors.Read[float64](rbm.Weights), tensors.Read[float64](rbm.HiddenBias))
	}
	return values
}

func TestEncodersMatchTheirStockTwins(t *testing.T) {
	// Each gives an output, and what to differentiate it by.
	for name, compose := range map[string]func(h host, enter func(layers.Stack) forwarder) (*layers.Node, gorgonia.Nodes){
		"between stock ops": func(h host, enter func(layers.Stack) forwarder) (*layers.Node, gorgonia.Nodes) {
			x, below, above, e := h.input(h.random(5, 3)), h.input(h.random(3, 6)), h.input(h.random(2, 3)), enter(h.stack(6, 4, 2))
			codes := h.node(e.Forward(h.node(gorgonia.Tanh(h.node(gorgonia.Mul(x, below))))))
			return h.node(gorgonia.Mul(codes, above)), append(e.Learnables(), x, below, above)
		},
		"on a stock convolution": func(h host, enter func(layers.Stack) forwarder) (*layers.Node, gorgonia.Nodes) {
			images, filters, e := h.input(h.random(3, 1, 4, 4)), h.input(h.random(2, 1, 2, 2)), enter(h.stack(8, 3))
			maps := h.node(gorgonia.Conv2d(images, filters, tensor.Shape{2, 2}, nil, []int{2, 2}, nil))
			return h.node(e.Forward(h.node(gorgonia.Reshape(maps, tensor.Shape{3, 8})))), append(e.Learnables(), filters)
		},
		"up to a layer": func(h host, enter func(layers.Stack) forwarder) (*layers.Node, gorgonia.Nodes) {
			e := enter(h.stack(6, 4, 3, 2)[:2])
			return h.node(e.Forward(h.input(h.random(5, 6)))), e.Learnables()
		},
		"twice": func(h host, enter func(layers.Stack) forwarder) (*layers.Node, gorgonia.Nodes) {
			e := enter(h.stack(6, 4, 2))
			left, right := h.node(e.Forward(h.input(h.random(5, 6)))), h.node(e.Forward(h.input(h.random(5, 6))))
			return h.node(gorgonia.Sub(left, right)), e.Learnables()
		},
		"on its own output": func(h host, enter func(layers.Stack) forwarder) (*layers.Node, gorgonia.Nodes) {
			e := enter(h.stack(4, 4, 4))
			return h.node(e.Forward(h.node(e.Forward(h.input(h.random(5, 4)))))), e.Learnables()
		},
		"beside a stack of the same shape": func(h host, enter func(layers.Stack) forwarder) (*layers.Node, gorgonia.Nodes) {
			x, first, second := h.input(h.random(5, 6)), enter(h.stack(6, 4, 2)), enter(h.stack(6, 4, 2))
			y := h.node(gorgonia.HadamardProd(h.node(first.Forward(x)), h.node(second.Forward(x))))
			return y, slices.Concat(first.Learnables(), second.Learnables(), gorgonia.Nodes{x})
		},
	} {
		for _, dtype := range []tensor.Dtype{tensor.Float32, tensor.Float64} {
			t.Run(fmt.Sprint(name, "/", dtype), func(t *testing.T) {
				results := func(enter func(host, layers.Stack) forwarder) [][]float64 {
					h := newHost(t, dtype)
					y, inputs := compose(h, func(s layers.Stack) forwarder { return enter(h, s) })
					return h.run(append(h.grad(h.meanSquare(y), inputs...), y)...)
				}
				h, want := newHost(t, dtype), results(func(h host, s layers.Stack) forwarder { return h.twin(s) })
				h.wantSame(results(func(h host, s layers.Stack) forwarder { return s.In(h.g) }), want)
				h.wantSame(results(func(h host, s layers.Stack) forwarder {
					net, err := finetune.Lift(s)
					h.check(err)
					return net.In(h.g)
				}), want)
			})
		}
	}
}

func TestEncodersOfOneRBMShareItsNodes(t *testing.T) {
	h := newHost(t, tensor.Float32)
	stack := h.stack(4, 4, 4)
	lowest := stack[0].In(h.g).Learnables()
	if all := stack.In(h.g).Learnables(); len(all) != 4 || !slices.Equal(all[:2], lowest) {
		t.Errorf("the stack has %v, but its first RBM has %v", all, lowest)
	}
	if tied := (layers.Stack{stack[0], stack[0]}).In(h.g).Learnables(); !slices.Equal(tied, lowest) {
		t.Errorf("an RBM stacked on itself has %v, want %v", tied, lowest)
	}
}

func TestEncoderLeavesLabelUnitsOff(t *testing.T) {
	h := newHost(t, tensor.Float64)
	rbm, x := h.stack(6, 3)[0], h.input(h.random(5, 4))
	rbm.Visible, rbm.Labelled = append(layers.Bernoulli().Of(4), layers.Softmax().Of(2)...), true
	net, err := finetune.Lift(layers.Stack{rbm})
	h.check(err)
	got := h.run(h.node(rbm.In(h.g).Forward(x)), h.node(net.In(h.g).Forward(x)))
	h.wantSame(got[:1], got[1:])
}

func TestEverySolverTrainsTheStackButNotItsFrozenLayers(t *testing.T) {
	// trained returns the parameters of a stack, and then those of a stock op below it, after three steps.
	trained := func(steps func(h host, cost *layers.Node, learnables gorgonia.Nodes) func() error) [][]float64 {
		h := newHost(t, tensor.Float32)
		stack, below := h.stack(6, 4, 2), h.random(5, 6)
		x, encoder := h.input(below), stack.In(h.g).Frozen(1)
		step := steps(h, h.meanSquare(h.node(encoder.Forward(h.node(gorgonia.Tanh(x))))), append(encoder.Learnables(), x))
		for range 3 {
			h.check(step())
		}
		return append(upwardParameters(stack), tensors.Read[float64](below))
	}
	onMachine := func(solver gorgonia.Solver) [][]float64 {
		return trained(func(h host, cost *layers.Node, learnables gorgonia.Nodes) func() error {
			h.grad(cost, learnables...)
			machine := gorgonia.NewTapeMachine(h.g, gorgonia.BindDualValues(learnables...))
			return func() error {
				defer machine.Reset()
				h.check(machine.RunAll())
				return solver.Step(gorgonia.NodesToValueGrads(learnables))
			}
		})
	}
	h := newHost(t, tensor.Float32)
	before, want := onMachine(gorgonia.NewVanillaSolver(gorgonia.WithLearnRate(0))), onMachine(gorgonia.NewVanillaSolver(gorgonia.WithLearnRate(0.5)))
	for i := range want {
		if frozen := i < 2; h.agree(before[i:i+1], want[i:i+1]) != frozen {
			t.Errorf("parameter %d (frozen: %v) went from %v to %v", i, frozen, before[i], want[i])
		}
	}
	h.wantSame(onMachine(&graph.SGD{Rate: 0.5}), want)
	h.wantSame(onMachine(&graph.Adam{Rate: 0.01}), onMachine(gorgonia.NewAdamSolver(gorgonia.WithLearnRate(0.01))))
	h.wantSame(trained(func(h host, cost *layers.Node, learnables gorgonia.Nodes) func() error {
		program, err := graph.Compile(nil, graph.NewBuilder(h.g, nil).Minimize(&graph.SGD{Rate: 0.5}, cost, learnables...)...)
		h.check(err)
		return program.Run
	}), want)
}

func TestGraphsShareAStack(t *testing.T) {
	h := newHost(t, tensor.Float32)
	stack, data := h.stack(6, 4, 2), h.random(5, 6)
	codes := h.node(stack.In(h.g).Forward(h.input(data)))
	before := h.run(codes)
	stack[0].Weights.Float32s()[0]++ // as a solver on another graph would
	want := h.run(codes)
	if h.agree(before, want) {
		t.Error("a graph does not see a change to the stack")
	}
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				h := newHost(t, tensor.Float32)
				h.wantSame(h.run(h.node(stack.In(h.g).Forward(h.input(tensors.Alias(data))))), want)
			})
		})
	}
	group.Wait()
}

func TestRBMFormulasJoinAUsersCost(t *testing.T) {
	for name, term := range map[string]func(layers.RBMNodes, *layers.Node) *layers.Node{
		"CD cost": func(rbm layers.RBMNodes, v *layers.Node) *layers.Node {
			return pretrain.NewCD(rbm, v, pretrain.Chain{}).Cost()
		},
		"free energy and a Gibbs step": func(rbm layers.RBMNodes, v *layers.Node) *layers.Node {
			return gorgonia.Must(gorgonia.Mean(gorgonia.Must(gorgonia.Sub(rbm.FreeEnergy(v), rbm.FreeEnergy(rbm.GibbsStep(v))))))
		},
	} {
		t.Run(name, func(t *testing.T) {
			// Apart, the gradient of the user's own term, and the statistics of the same chain.
			h := newHost(t, tensor.Float64)
			stack, data := h.stack(6, 4), h.random(5, 6)
			v, twin := h.input(data), h.twin(stack)
			cd := pretrain.NewCD(stack[0].Nodes(graph.NewBuilder(h.g, &graph.Random{Seed: 3})), v, pretrain.Chain{})
			own := h.grad(h.meanSquare(h.node(twin.Forward(v))), twin...)
			want := h.run(h.node(gorgonia.Sub(own[0], cd.Weights)), h.node(gorgonia.Neg(cd.VisibleBias)), h.node(gorgonia.Sub(own[1], cd.HiddenBias)))

			h = newHost(t, tensor.Float64)
			v, rbm := h.input(data), stack[0].Nodes(graph.NewBuilder(h.g, &graph.Random{Seed: 3}))
			cost := h.node(gorgonia.Add(h.meanSquare(h.node(stack.In(h.g).Forward(v))), term(rbm, v)))
			h.wantSame(h.run(h.grad(cost, rbm.Learnables()...)...), want)
		})
	}
}

func TestEncoderErrorsNameTheCause(t *testing.T) {
	h := newHost(t, tensor.Float32)
	stack, x := h.stack(6, 4, 2), h.input(h.random(5, 6))
	failure := func(_ *layers.Node, err error) error { return err }
	lisp := newHost(t, tensor.Float32)
	lisp.meanSquare(lisp.node(stack.In(lisp.g).Forward(lisp.input(lisp.random(5, 6)))))
	for cause, err := range map[string]error{
		"the input is nil":     failure(stack.In(h.g).Forward(nil)),
		"the graph is nil":     failure(stack.In(nil).Forward(x)),
		"has no layers":        failure(stack[:0].In(h.g).Frozen(1).Forward(x)),
		"layer 2 takes 6":      failure(layers.Stack{stack[1], stack[0]}.In(h.g).Forward(x)),
		"rows of 4 values":     failure(stack[1].In(h.g).Forward(x)),
		"has shape (6)":        failure(stack.In(h.g).Forward(h.node(gorgonia.Slice(x, gorgonia.S(0))))),
		"convert them with As": failure(stack.As(tensor.Float64).In(h.g).Forward(x)),
		"another graph":        failure(stack.In(gorgonia.NewGraph()).Forward(x)),
		"not a LispMachine":    gorgonia.NewLispMachine(lisp.g).RunAll(),
	} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got error %v, want one that says %q", err, cause)
		}
	}
}
