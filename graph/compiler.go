package graph

import (
	"errors"
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
	"github.com/dbn/dbn/internal/tensors"
)

// compiler copies the nodes that a program needs into a new graph, fusing as it goes.
type compiler struct {
	b       *Builder
	program *Program
	readers map[*Node]int // an output counts as two, so that it is never fused away
	updated map[*Node]bool
	copies  map[*Node]*Node
}

func newCompiler(outputs gorgonia.Nodes, updates []Update) (*compiler, error) {
	g := gorgonia.NewGraph()
	c := &compiler{
		b:       NewBuilder(g, nil),
		program: &Program{graph: g, outputs: map[*Node]*Node{}, state: map[string]*tensor.Dense{}},
		readers: map[*Node]int{}, updated: map[*Node]bool{}, copies: map[*Node]*Node{},
	}
	roots := slices.Concat(outputs, outputs)
	for _, u := range updates {
		roots = append(roots, u.target, u.source)
	}
	if len(roots) == 0 || slices.Contains(roots, nil) {
		return nil, errors.New("compile: a node is missing or nil; check the builder's Err")
	}
	for _, n := range roots {
		if !NewBuilder(roots[0].Graph(), nil).usable("compile", n) {
			return nil, fmt.Errorf("compile: %s must be a float32 or float64 node in the same graph as the others", n.Name())
		}
		c.read(n)
	}
	for _, u := range updates {
		value, _ := u.target.Value().(*tensor.Dense)
		switch {
		case !u.target.IsVar() || !tensors.Plain(value):
			return nil, fmt.Errorf("update: %s is not an input that holds a contiguous tensor", u.target.Name())
		case c.updated[u.target]:
			return nil, fmt.Errorf("update: %s is updated twice", u.target.Name())
		case !slices.Equal(u.target.Shape(), u.source.Shape()):
			return nil, fmt.Errorf("update: %s has shape %v, but its update has shape %v", u.target.Name(), u.target.Shape(), u.source.Shape())
		}
		c.updated[u.target] = true
	}
	return c, nil
}

func (c *compiler) read(n *Node) {
	n = resolve(n)
	if c.readers[n]++; c.readers[n] == 1 {
		for _, operand := range operandsOf(n) {
			c.read(operand)
		}
	}
}

// resolve looks through StopGradient, which has done its job once the gradients are nodes.
func resolve(n *Node) *Node {
	if o, ok := n.Op().(*op); ok && o.name == stopGradient {
		return resolve(o.operands[0])
	}
	return n
}

// translate builds the program's graph. Every update waits for one barrier, and the barrier for all else.
// It also reads the outputs, which keeps stock ops from overwriting them.
func (c *compiler) translate(outputs gorgonia.Nodes, updates []Update) {
	var before gorgonia.Nodes
	for _, n := range outputs {
		c.program.outputs[n] = c.settled(n)
		before = append(before, c.program.outputs[n])
	}
	heads, operands := make([]*formula, len(updates)), make([]gorgonia.Nodes, len(updates))
	for i, u := range updates {
		heads[i], operands[i] = c.absorb(u)
		before = append(before, operands[i]...)
	}
	barrier := c.barrier(before)
	for i, u := range updates {
		c.update(u, heads[i], operands[i], barrier)
	}
}

func (c *compiler) barrier(before gorgonia.Nodes) *Node {
	if c.b.err != nil {
		return nil
	}
	// It skips the builder's checks: it reads no values, so their types may differ.
	o := &op{name: "barrier", dtype: before[0].Dtype(), shape: tensor.Shape{}, operands: slices.Clone(before).Set()}
	return c.b.place(o)
}

// absorb returns what an update takes over from its source: the formula and its operands. It takes over
// nothing that would read a parameter after another update has changed it.
func (c *compiler) absorb(u Update) (*formula, gorgonia.Nodes) {
	if f, operands := c.fusible(u.source, u.target.Shape()); f != nil && !slices.ContainsFunc(operands, c.unsettled) {
		return f, c.copyAll(operands)
	}
	return nil, gorgonia.Nodes{c.settled(u.source)}
}

// unsettled reports whether an update may change a node's value. A stock op may return a view of its operand.
func (c *compiler) unsettled(n *Node) bool {
	n = resolve(n)
	if ours, _ := describe(n); ours != nil {
		return false
	}
	return c.updated[n] || slices.ContainsFunc(operandsOf(n), c.unsettled)
}

// settled returns the copy of a node, with a value that no update changes.
func (c *compiler) settled(n *Node) *Node {
	if c.unsettled(n) {
		return c.b.unary("copy", copyStage, c.copy(n), nil)
	}
	return c.copy(n)
}

func (c *compiler) update(u Update, head *formula, operands gorgonia.Nodes, barrier *Node) {
	parameter, name := u.target.Value().(*tensor.Dense), u.target.Name()
	c.program.state[name] = parameter
	rule, verb, memory := copyStage, "assign ", []*tensor.Dense(nil)
	if u.solver != nil {
		verb, c.program.trained = "update ", append(c.program.trained, u.target)
		rule, memory = u.solver.rule(parameter, u.rate)
	}
	for i, t := range memory {
		memoryName := fmt.Sprintf("%s, solver %d", name, i+1)
		c.program.state[memoryName] = t
		operands = append(operands, c.b.Parameter(memoryName, t))
	}
	rule.waits = len(memory) - rule.reads + 2
	f := &formula{name: verb + name, stages: []stage{rule}, inPlace: true}
	if head != nil {
		f = head.then(f)
	}
	c.b.add(f.op(), tensor.Shape{}, append(operands, barrier, c.copy(u.target))...)
}

// fusible returns a node's formula and operands, if its one reader, of the given shape, may take them over.
func (c *compiler) fusible(n *Node, shape tensor.Shape) (*formula, gorgonia.Nodes) {
	if n = resolve(n); c.readers[n] > 1 || !slices.Equal(n.Shape(), shape) {
		return nil, nil
	}
	return c.fused(n)
}

// fused returns the longest formula that ends in n, or nil if n has none.
func (c *compiler) fused(n *Node) (*formula, gorgonia.Nodes) {
	o, operands := describe(n)
	if o == nil || o.formula == nil {
		return nil, nil
	}
	f := o.formula
	if len(f.terms) > 0 {
		return f, operands
	}
	if head, leading := c.fusible(operands[0], n.Shape()); head != nil {
		return head.then(f), slices.Concat(leading, operands[1:])
	}
	if function := f.stages[0].function; function == kernel.Add || function == kernel.Mul {
		if head, leading := c.fusible(operands[1], n.Shape()); head != nil {
			return head.then(f), slices.Concat(leading, operands[:1])
		}
	}
	return f, operands
}

func (c *compiler) copyAll(nodes gorgonia.Nodes) (copies gorgonia.Nodes) {
	for _, n := range nodes {
		copies = append(copies, c.copy(n))
	}
	return copies
}

func (c *compiler) copy(n *Node) *Node {
	n = resolve(n)
	if _, done := c.copies[n]; !done {
		c.copies[n] = c.newCopy(n)
	}
	return c.copies[n]
}

func (c *compiler) newCopy(n *Node) *Node {
	if f, operands := c.fused(n); f != nil {
		return c.b.add(f.op(), n.Shape(), c.copyAll(operands)...)
	}
	operands := c.copyAll(operandsOf(n))
	if o, ok := n.Op().(*op); ok {
		return c.b.add(&op{name: o.name, routine: o.routine, dtype: o.dtype}, o.shape, operands...)
	}
	if c.b.err != nil {
		return nil
	}
	options := []gorgonia.NodeConsOpt{gorgonia.In(c.b.graph), gorgonia.WithType(n.Type()), gorgonia.WithShape(n.Shape()...)}
	if len(operands) == 0 {
		options = append(options, gorgonia.WithName(n.Name()))
	}
	if !n.IsVar() {
		return gorgonia.NewUniqueNode(append(options, gorgonia.WithOp(n.Op()), gorgonia.WithChildren(operands))...)
	}
	input := gorgonia.NewUniqueNode(options...)
	c.program.inputs = append(c.program.inputs, binding{n, input})
	return input
}
