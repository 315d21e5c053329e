package graph

import (
	"fmt"
	"slices"
	"strings"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
)

// equivalent returns the op of this package that computes a node, if there is one, and its operands.
// That includes stock matrix products, and the stock sums with which gorgonia.Grad joins gradients.
// gorgonia exports neither op, so they are known by their type's name and their printed form.
func equivalent(n *Node) (*op, gorgonia.Nodes) {
	if o := opOf(n); o != nil {
		return o, o.operands
	}
	operands := operandsOf(n)
	if len(operands) != 2 || n.Dtype() != tensor.Float32 && n.Dtype() != tensor.Float64 {
		return nil, nil
	}
	sameShape := slices.Equal(operands[0].Shape(), n.Shape()) && slices.Equal(operands[1].Shape(), n.Shape())
	switch kind, form := fmt.Sprintf("%T", n.Op()), n.Op().String(); {
	case kind == "gorgonia.elemBinOp" && strings.HasPrefix(form, "+ ") && sameShape:
		return stage{function: kernel.Add, reads: 1}.op("+"), operands
	case kind == "gorgonia.linAlgBinOp" && strings.ReplaceAll(form, "ᵀ", "") == "A × B":
		term := Term{TransposeA: strings.HasPrefix(form, "Aᵀ"), TransposeB: strings.HasSuffix(form, "Bᵀ")}
		return (&formula{name: term.String(), terms: []Term{term}}).op(), operands
	}
	return nil, nil
}

// contained is a stock op in a Program. It never works in place, which through a Reshape would overwrite
// weights or a node that is still to be read, and its panics are errors.
type contained struct{ gorgonia.Op }

func (c contained) Do(values ...gorgonia.Value) (result gorgonia.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v: %v", c.Op, cause)
		}
	}()
	return c.Op.Do(values...)
}

func (contained) ReturnsPtr() bool     { return false }
func (contained) CallsExtern() bool    { return false }
func (contained) OverwritesInput() int { return -1 }

func (c contained) SetTraining(training bool) error {
	if o, ok := c.Op.(gorgonia.TrainModeOp); ok {
		return o.SetTraining(training)
	}
	return nil
}
