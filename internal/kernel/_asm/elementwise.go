package main

import (
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The operands of an elementwise function, as in the kernel package's Stage.
const (
	dst = iota
	x
	y
	z
)

// function describes one of the kernel package's Functions, whose portable twin is its definition.
type function struct {
	name     string
	operands int
	random   bool
	value    func(e element) vec
}

var functions = []function{
	{"Linear", 2, false, func(e element) vec { return e.mulAdd(e.coefficient(0), e.get(x), e.coefficient(1)) }},
	{"Add", 3, false, func(e element) vec { return e.add(e.get(x), e.get(y)) }},
	{"Sub", 3, false, func(e element) vec { return e.sub(e.get(x), e.get(y)) }},
	{"Mul", 3, false, func(e element) vec { return e.mul(e.get(x), e.get(y)) }},
	{"Div", 3, false, func(e element) vec { return e.div(e.get(x), e.get(y)) }},
	{"Exp", 2, false, func(e element) vec { return e.exp(e.get(x)) }},
	{"Sqrt", 2, false, func(e element) vec { return e.sqrt(e.get(x)) }},
	{"ReLU", 2, false, func(e element) vec { return e.atLeast(e.zero(), e.get(x)) }},
	{"Gate", 3, false, func(e element) vec { return e.whereLess(e.zero(), e.get(y), e.get(x)) }},
	{"Sigmoid", 2, false, func(e element) vec {
		one := e.number(1)
		return e.div(one, e.add(one, e.exp(e.xor(e.get(x), e.bits(signBit)))))
	}},
	{"SigmoidSlope", 3, false, func(e element) vec {
		p := e.get(y)
		return e.mul(e.get(x), e.mul(p, e.sub(e.number(1), p)))
	}},
	{"Softplus", 2, false, func(e element) vec {
		input := e.get(x)
		return e.add(e.atLeast(e.zero(), input), e.log1p(e.exp(e.apply(VORPS, input, e.bits(signBit)))))
	}},
	{"Uniform", 1, true, func(e element) vec { return e.uniform(0) }},
	{"Normal", 1, true, func(e element) vec {
		radius := e.sqrt(e.mul(e.number(-2), e.log(e.sub(e.number(1), e.uniform(0)))))
		return e.mul(radius, e.sin(e.mul(e.sub(e.uniform(1), e.number(0.5)), e.number(math.Pi))))
	}},
	{"Bernoulli", 2, true, func(e element) vec { return e.whereLess(e.uniform(0), e.get(x), e.number(1)) }},
	{"Dropout", 2, true, func(e element) vec {
		keep, scale := e.coefficient(0), e.coefficient(1)
		return e.whereLess(e.uniform(0), keep, e.mul(e.get(x), scale))
	}},
	{"Momentum", 3, false, func(e element) vec {
		w, momentum, step, shrink := e.get(dst), e.coefficient(0), e.coefficient(1), e.coefficient(2)
		velocity := e.mulAdd(shrink, w, e.mulAdd(step, e.get(x), e.mul(momentum, e.get(y))))
		e.set(y, velocity)
		return e.add(w, velocity)
	}},
	{"Adam", 4, false, func(e element) vec {
		g, mean, square := e.get(x), e.get(y), e.get(z)
		mean = e.mulAdd(e.coefficient(0), e.sub(g, mean), mean)
		square = e.mulAdd(e.coefficient(1), e.sub(e.mul(g, g), square), square)
		e.set(y, mean)
		e.set(z, square)
		direction := e.div(mean, e.add(e.sqrt(square), e.coefficient(2)))
		return e.mulAdd(e.coefficient(3), direction, e.mul(e.coefficient(4), e.get(dst)))
	}},
}

// element is one vector's place in every operand.
type element struct {
	isa
	rows         []reg.Register
	offset, mask reg.Register
	position     vec // the generator's counter
}

func (e element) at(operand int) Mem     { return Mem{Base: e.rows[operand], Index: e.offset, Scale: 1} }
func (e element) get(operand int) vec    { return e.load(e.at(operand), e.mask) }
func (e element) set(operand int, v vec) { e.store(v, e.at(operand), e.mask) }
func (e element) coefficient(i int) vec  { return e.broadcast(item("coefficients", i)) }

func item(array string, i int) Mem { return must(Param(array).Index(i).Resolve()).Addr }

// uniform is the vector form of the kernel package's hash of a position.
func (e element) uniform(salt int) vec {
	scramble := func(h vec, by int) vec { return e.xor(h, e.shift(VPSRLD, h, by)) }
	h := e.apply(VPMULLD, scramble(e.position, 17), e.bits(0xed5ad4bb))
	h = e.xor(h, e.broadcast(item("salts", salt)))
	h = e.apply(VPMULLD, scramble(h, 11), e.bits(0xac4c1b51))
	h = e.apply(VPMULLD, scramble(h, 15), e.bits(0x31848bab))
	return e.mul(e.toFloat(e.shift(VPSRLD, scramble(h, 14), 8)), e.number(1.0/(1<<24)))
}

// elementwise emits dst = f(x, y, z) over a block of rows.
func (s isa) elementwise(f function) string {
	const signature = "func(operands [4]*float32, strides [4]int, rows, cols, first, pitch int, salts [2]uint32, coefficients [6]float32)"
	return s.function(strings.ToLower(f.name[:1])+f.name[1:], signature, func() {
		e := element{isa: s}
		for i := range f.operands {
			e.rows = append(e.rows, clone(item("operands", i)))
		}
		cols, first := argument("cols"), argument("first")
		tail := s.tailMask(cols)
		countDown(argument("rows"), 1, func() {
			if f.random {
				e.position = s.apply(VPADDD, s.spread(first), s.laneNumbers())
				ADDQ(slot("pitch"), first)
			}
			s.acrossRow(cols, tail, func(offset, mask reg.Register) {
				e.offset, e.mask = offset, mask
				e.set(dst, f.value(e))
				if f.random {
					VPADDD(s.bits(uint32(s.lanes)), e.position, e.position)
				}
			})
			for i, row := range e.rows {
				ADDQ(item("strides", i), row)
			}
		})
	})
}
