package graph

import (
	"fmt"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
)

// Random is the whole state of a graph's randomness. A draw depends on the seed, the step, its node and
// its position, and on nothing else. Each run of the graph adds one to Step; set it to repeat or resume.
type Random struct {
	Seed uint64
	Step uint64
}

// clock holds the step of the current run, for all the draws in it.
type clock struct {
	random *Random
	now    kernel.Key
}

func tick[T kernel.Float](c *clock) compute[T] {
	return func(kernel.Matrix[T], []kernel.Matrix[T]) {
		c.now = kernel.Key(c.random.Seed).Split(c.random.Step)
		c.random.Step++
	}
}

// stream is the random numbers of one node.
type stream struct {
	number int
	clock  *clock
	tick   *Node // an operand of the node, so that the clock advances first
}

func (s stream) key() kernel.Key { return s.clock.now.Split(uint64(s.number)) }

func (s stream) named(name string) string { return fmt.Sprintf("%s #%d", name, s.number) }

// newStream numbers draws in the order that they enter the graph, whichever builder adds them.
func (b *Builder) newStream(dtype tensor.Dtype) stream {
	s := stream{number: 1}
	for _, n := range b.graph.AllNodes() {
		switch o := opOf(n); {
		case o == nil:
		case o.isDraw:
			s.number++
		case o.clock != nil && o.clock.random == b.random:
			s.clock, s.tick = o.clock, n
		}
	}
	if s.clock == nil {
		s.clock = &clock{random: b.random}
		s.tick = b.place(&op{
			name: s.named("step"), dtype: dtype, clock: s.clock,
			routine: routine{tick[float32](s.clock), tick[float64](s.clock)},
		})
	}
	if s.tick.Dtype() != dtype { // an op's operands have one type, but a run is one step for both
		s.tick = b.after("same step", dtype, s.tick)
	}
	return s
}

// draw adds the node that build makes from a new stream.
func (b *Builder) draw(name string, x *Node, build func(stream) *Node) *Node {
	if !b.usable(name, x) {
		return nil
	}
	n := build(b.newStream(x.Dtype()))
	if n != nil {
		opOf(n).isDraw = true
	}
	return n
}

func (s stream) stage(f kernel.Function, coefficients ...float64) stage {
	all, _ := fixed(coefficients...)()
	return stage{function: f, arguments: func() ([6]float64, kernel.Key) { return all, s.key() }}
}

func (b *Builder) drawElements(name string, f kernel.Function, x *Node) *Node {
	return b.draw(name, x, func(s stream) *Node { return b.unary(s.named(name), s.stage(f), x, nil, s.tick) })
}

// Uniform draws from [0, 1), in the shape of like. No draw passes a gradient.
func (b *Builder) Uniform(like *Node) *Node { return b.drawElements("uniform", kernel.Uniform, like) }

// Normal draws from N(0, 1), in the shape of like.
func (b *Builder) Normal(like *Node) *Node { return b.drawElements("normal", kernel.Normal, like) }

// Bernoulli draws 1 with probability p, and otherwise 0.
func (b *Builder) Bernoulli(p *Node) *Node { return b.drawElements("bernoulli", kernel.Bernoulli, p) }

// Categorical draws a single 1 in each row, placed by that row's probabilities.
func (b *Builder) Categorical(p *Node) *Node {
	return b.draw("categorical", p, func(s stream) *Node {
		r := routine{categorical[float32](s), categorical[float64](s)}
		return b.add(&op{name: s.named("categorical"), routine: r}, p.Shape(), p, s.tick)
	})
}

func categorical[T kernel.Float](s stream) compute[T] {
	return func(dst kernel.Matrix[T], operands []kernel.Matrix[T]) { kernel.Categorical(dst, operands[0], s.key()) }
}

// Dropout zeroes a share of the elements of x at random, and scales up the rest to keep the mean.
func (b *Builder) Dropout(x *Node, share float64) *Node {
	switch {
	case !b.usable("dropout", x):
		return nil
	case !(share >= 0 && share < 1):
		return b.Fail(fmt.Errorf("dropout is %v; it must be at least 0 and below 1", share))
	case share == 0:
		return x
	}
	return b.draw("dropout", x, func(s stream) *Node { return b.dropout(x, 1-share, s) })
}

// dropout is its own derivative: the stream draws the same mask again.
func (b *Builder) dropout(x *Node, keep float64, s stream) *Node {
	return b.unary(s.named("dropout"), s.stage(kernel.Dropout, keep, 1/keep), x, func(b *Builder, _, _, grad *Node) *Node {
		return b.dropout(grad, keep, s)
	}, s.tick)
}
