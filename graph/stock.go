package graph

import (
	"fmt"
	"slices"
	"strings"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
)

// describe returns the op of this package that computes a node, if there is one, and its operands.
// That includes stock matrix products, and the stock sums with which gorgonia.Grad joins gradients.
// gorgonia exports neither op, so they are known by their type's name and their printed form.
func describe(n *Node) (*op, gorgonia.Nodes) {
	if o, ok := n.Op().(*op); ok {
		return o, o.operands
	}
	operands := operandsOf(n)
	if len(operands) != 2 || n.Dtype() != tensor.Float32 && n.Dtype() != tensor.Float64 {
		return nil, nil
	}
	sameShape := slices.Equal(operands[0].Shape(), n.Shape()) && slices.Equal(operands[1].Shape(), n.Shape())
	switch kind, form := fmt.Sprintf("%T", n.Op()), n.Op().String(); {
	case kind == "gorgonia.elemBinOp" && strings.HasPrefix(form, "+ ") && sameShape:
		return (&formula{name: "+", stages: []stage{{function: kernel.Add, reads: 1}}}).op(), operands
	case kind == "gorgonia.linAlgBinOp" && strings.ReplaceAll(form, "ᵀ", "") == "A × B":
		term := Term{TransposeA: strings.HasPrefix(form, "Aᵀ"), TransposeB: strings.HasSuffix(form, "Bᵀ")}
		return (&formula{name: term.String(), terms: []Term{term}}).op(), operands
	}
	return nil, nil
}
