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
	b        *Builder
	program  *Program
	readers  map[*Node]int // an output counts as two, so that it is never fused away
	updated  map[*Node]bool
	changing map[*Node]bool // the answers of unsettled
	copies   map[*Node]*Node
}

func newCompiler(outputs gorgonia.Nodes, updates []Update) (*compiler, error) {
	g := gorgonia.NewGraph()
	c := &compiler{
		b:       NewBuilder(g, nil),
		program: &Program{graph: g, outputs: map[*Node]*Node{}, state: map[string]*tensor.Dense{}, stateNames: map[*Node]string{}},
		readers: map[*Node]int{}, updated: map[*Node]bool{}, changing: map[*Node]bool{}, copies: map[*Node]*Node{},
	}
	roots := slices.Concat(outputs, outputs)
	for _, u := range updates {
		roots = append(roots, u.target, u.source)
	}
	if len(roots) == 0 || slices.Contains(roots, nil) {
		return nil, errors.New("compile: a node is missing or nil; check the builder's Err")
	}
	for _, n := range roots {
		if check := (&Builder{graph: roots[0].Graph()}); !check.usable("compile", n) {
			return nil, check.err
		}
		c.read(n)
	}
	for _, u := range updates {
		value, _ := u.target.Value().(*tensor.Dense)
		switch {
		case !u.target.IsVar() || !tensors.Plain(value):
			return nil, fmt.Errorf("update: %s is not an input that holds a contiguous tensor", u.target.Name())
		case u.solver == nil && !u.assigns:
			return nil, fmt.Errorf("update: the solver of %s is nil", u.target.Name())
		case u.solver != nil && u.solver.unset():
			return nil, errNoRate
		case u.target.Dtype() != u.source.Dtype():
			return nil, fmt.Errorf("update: %s is %v, but its update is %v", u.target.Name(), u.target.Dtype(), u.source.Dtype())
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

// resolve looks through identities, which have done their job once the gradients are nodes.
func resolve(n *Node) *Node {
	if o := opOf(n); o != nil && o.operation.Kind == identityKind {
		return resolve(o.operands[0])
	}
	return n
}

// translate builds the program's graph. Every update waits for one barrier, and the barrier for all else.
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
	if len(updates) == 0 || c.b.err != nil {
		return
	}
	barrier := c.b.after("barrier", before[0].Dtype(), before...)
	for i, u := range updates {
		c.update(u, heads[i], operands[i], barrier)
	}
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
	if _, known := c.changing[n]; !known {
		ours, _ := equivalent(n)
		c.changing[n] = c.updated[n] || ours == nil && slices.ContainsFunc(operandsOf(n), c.unsettled)
	}
	return c.changing[n]
}

// settled returns the copy of a node, with a value that no update changes.
func (c *compiler) settled(n *Node) *Node {
	if c.unsettled(n) {
		return c.b.unary("copy", copyStage, c.copy(n), nil)
	}
	return c.copy(n)
}

func (c *compiler) update(u Update, head *formula, operands gorgonia.Nodes, barrier *Node) {
	parameter := u.target.Value().(*tensor.Dense)
	name := unique(u.target.Name(), func(name string) bool { return c.program.state[name] != nil })
	c.program.state[name], c.program.stateNames[u.target] = parameter, name
	rule, verb, memory := copyStage, "assign ", []*tensor.Dense(nil)
	if !u.assigns {
		verb, c.program.trained = "update ", append(c.program.trained, u.target)
		rule, memory = u.solver.rule(parameter, u.rate)
	}
	for i, t := range memory {
		memoryName := fmt.Sprintf("%s, solver %d", name, i+1)
		c.program.state[memoryName] = t
		operands = append(operands, c.b.Parameter(memoryName, t))
	}
	rule.waits = len(memory) - rule.reads + 2 // the barrier and the target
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
	o, operands := equivalent(n)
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
	if o := opOf(n); o != nil && o.sumsRows() {
		if head, leading := c.fusible(o.operands[0], o.operands[0].Shape()); head != nil && len(head.terms) == 0 {
			return c.b.add(head.then(&formula{name: o.name, sumsRows: true}).op(), n.Shape(), c.copyAll(leading)...)
		}
	}
	operands := c.copyAll(operandsOf(n))
	if c.b.err != nil {
		return nil
	}
	if o := opOf(n); o != nil {
		return c.b.place(&op{name: o.name, routine: o.routine, dtype: o.dtype, shape: o.shape, operands: operands})
	}
	newNode := func(options ...gorgonia.NodeConsOpt) *Node {
		return gorgonia.NewUniqueNode(append(options, gorgonia.In(c.b.graph), gorgonia.WithType(n.Type()), gorgonia.WithShape(n.Shape()...))...)
	}
	switch {
	case len(operands) > 0:
		return newNode(gorgonia.WithOp(contained{n.Op()}), gorgonia.WithChildren(operands))
	case !n.IsVar(): // a constant or a stock draw, which gorgonia knows by its name
		return newNode(gorgonia.WithOp(n.Op()), gorgonia.WithName(n.Name()))
	}
	input := newNode(gorgonia.WithName(n.Name()))
	c.program.inputs = append(c.program.inputs, binding{n, input})
	return input
}
