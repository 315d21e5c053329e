package viz

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gorgonia.org/gorgonia"
)

const (
	maxNodes = 1000
	maxOp    = 2 * maxName // a fused operation names each of its parts
)

// Graph draws an expression graph of up to 1,000 nodes, flowing downwards. A box shows a node's
// name, operation and shape, and its operands enter in order from the left. An input is drawn
// afresh above each operation that reads it, so that shared weights make no tangle. The barrier
// that holds back a compiled program's updates carries no value, and is left out.
func Graph(title string, g *gorgonia.ExprGraph) (Picture, error) {
	if g == nil || len(g.AllNodes()) == 0 {
		return refuse(title, "the graph has no nodes")
	}
	nodes := slices.DeleteFunc(slices.Clone(g.AllNodes()), isBarrier)
	if len(nodes) > maxNodes {
		return refuse(title, "%d nodes are too many to read; draw a part, from SubgraphRoots", len(nodes))
	}
	slices.SortStableFunc(nodes, func(a, b *gorgonia.Node) int { return cmp.Compare(a.ID(), b.ID()) })
	d := diagram{title: oneLine(title, maxTitle), layout: arrange(boxesOf(g, nodes))}
	width := max(d.width, textWidth(sans(titleSize, ink), d.title), keyWidth) + 2*margin
	summary := "an expression graph of " + count(len(nodes), "node")
	return vector{width, d.height + headerHeight + margin, d.paint}.picture(title, summary), nil
}

// boxesOf returns a box for each operation and for each use of an input, operands first.
func boxesOf(g *gorgonia.ExprGraph, nodes gorgonia.Nodes) []*box {
	var boxes []*box
	drawn := make(map[*gorgonia.Node]*box)
	var visit func(*gorgonia.Node) *box
	visit = func(n *gorgonia.Node) *box {
		if b := drawn[n]; b != nil && b.role == opRole {
			return b
		}
		operands := operandsOf(g, n)
		b := newBox(n, len(operands))
		drawn[n] = b
		for _, operand := range operands {
			link(visit(operand), b)
		}
		boxes = append(boxes, b)
		return b
	}
	for _, n := range nodes {
		if len(operandsOf(g, n)) > 0 {
			visit(n)
		}
	}
	for _, n := range nodes {
		if drawn[n] == nil { // an input that nothing reads
			visit(n)
		}
	}
	for _, b := range boxes {
		if b.role == opRole && len(b.readers) == 0 {
			b.role = resultRole
		}
	}
	return boxes
}

func operandsOf(g *gorgonia.ExprGraph, n *gorgonia.Node) (operands gorgonia.Nodes) {
	if g.Node(n.ID()) != n { // cut off by a subgraph
		return nil
	}
	for children := g.From(n.ID()); children.Next(); {
		operands = append(operands, children.Node().(*gorgonia.Node))
	}
	return slices.DeleteFunc(operands, isBarrier)
}

func isBarrier(n *gorgonia.Node) bool {
	return fmt.Sprintf("%T %[1]v", n.Op()) == "*graph.op barrier"
}

// newBox heads a node with its name, or with its operation if it has none.
func newBox(n *gorgonia.Node, operands int) *box {
	b := &box{role: inputRole, heading: oneLine(n.Name(), maxName), detail: shapeText(n)}
	if n.Op() != nil {
		op := n.Op().String()
		if b.role = constantRole; operands > 0 || !strings.HasPrefix(op, "const ") {
			b.role = opRole
		}
		if strings.HasPrefix(n.Name(), op+"(") { // gorgonia's name for a node that was given none
			b.heading = opText(n.Op())
		} else if b.role == opRole {
			b.detail = opText(n.Op()) + " · " + b.detail
		}
	}
	b.detail = oneLine(b.detail, maxOp)
	// In a wider font a text grows to the right alone, so a centred one needs that room twice.
	b.width = 1.1*max(textWidth(headingStyle, b.heading), textWidth(detailStyle, b.detail), 24) + 12
	return b
}

// opText trims gorgonia's name for an operation, and spells out the signs that our font lacks.
func opText(op gorgonia.Op) string {
	if fmt.Sprintf("%T", op) == "gorgonia.randomOp" { // it calls itself by a number
		return "random"
	}
	name := op.String()
	for _, noise := range []string{" false", " true", "()", "{}", "{1, 0}"} {
		name = strings.TrimSuffix(name, noise)
	}
	return oneLine(strings.NewReplacer("⊙", "multiply", "⊗", "outer", "⋅", "·").Replace(name), maxOp)
}

func shapeText(n *gorgonia.Node) string {
	if len(n.Shape()) == 0 {
		return "scalar"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(n.Shape())), "[]"), " ", "×")
}
