package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Term is the matrix product Scale·A·B, with either operand transposed. A vector counts as one row.
type Term struct {
	A, B                   *Node
	TransposeA, TransposeB bool
	Scale                  float64 // 0 means 1
}

// Correlation is xᵀy over the number of rows: the mean of each column of x times each column of y.
// A difference of two of them is the weight statistic of contrastive divergence.
func Correlation(x, y *Node) Term {
	term := Term{A: x, B: y, TransposeA: true}
	if x != nil {
		rows, _ := asMatrix(x.Shape())
		term.Scale = 1 / float64(rows)
	}
	return term
}

// Negated returns the term with the opposite sign.
func (t Term) Negated() Term {
	t.Scale = -t.scale()
	return t
}

func (t Term) scale() float64 { return cmp.Or(t.Scale, 1) }

// String shows the term's form.
func (t Term) String() string {
	transposed := map[bool]string{true: "ᵀ"}
	form := "A" + transposed[t.TransposeA] + "·B" + transposed[t.TransposeB]
	if t.scale() != 1 {
		return fmt.Sprintf("%g·%s", t.Scale, form)
	}
	return form
}

func (t Term) shape() (tensor.Shape, error) {
	oriented := func(n *Node, transposed bool) (rows, cols int) {
		if rows, cols = asMatrix(n.Shape()); transposed {
			return cols, rows
		}
		return rows, cols
	}
	rows, depth := oriented(t.A, t.TransposeA)
	depthOfB, cols := oriented(t.B, t.TransposeB)
	if depth != depthOfB || t.A.Dims() > 2 || t.B.Dims() > 2 {
		return nil, fmt.Errorf("product %v: A is %s with shape %v, which does not fit B, %s with shape %v",
			t, t.A.Name(), t.A.Shape(), t.B.Name(), t.B.Shape())
	}
	if t.A.Dims() < 2 && !t.TransposeA {
		return tensor.Shape{cols}, nil
	}
	return tensor.Shape{rows, cols}, nil
}

// Affine is x·weights + bias.
func (b *Builder) Affine(x, weights, bias *Node) *Node {
	return b.Add(b.Product(Term{A: x, B: weights}), bias)
}

// Product is the sum of one or more matrix products. It skips the zeros of each A that has many.
func (b *Builder) Product(terms ...Term) *Node {
	if len(terms) == 0 {
		return b.Fail(errors.New("product: no terms"))
	}
	var (
		operands gorgonia.Nodes
		names    []string
		shape    tensor.Shape
	)
	for _, t := range terms {
		if !b.usable("product", t.A, t.B) {
			return nil
		}
		next, err := t.shape()
		if err == nil && shape != nil && !slices.Equal(shape, next) {
			err = fmt.Errorf("product: terms of shapes %v and %v cannot be added", shape, next)
		}
		if err != nil {
			return b.Fail(err)
		}
		shape, operands, names = next, append(operands, t.A, t.B), append(names, t.String())
	}
	terms = slices.Clone(terms)
	for i := range terms {
		terms[i].Scale = terms[i].scale()
	}
	o := (&formula{name: strings.ReplaceAll(strings.Join(names, " + "), "+ -", "− "), terms: terms}).op()
	o.operation, o.differentiable = Operation{Kind: "product", Terms: terms}, len(operands)
	o.derivative = func(b *Builder, _ gorgonia.Nodes, _, grad *Node) (grads gorgonia.Nodes) {
		for _, t := range terms {
			ofA, ofB := t.derivatives(grad)
			grads = append(grads, b.sumTo(b.Product(ofA), t.A.Shape()), b.sumTo(b.Product(ofB), t.B.Shape()))
		}
		return grads
	}
	return b.add(o, shape, operands...)
}

// derivatives are grad·Bᵀ and Aᵀ·grad, each turned over if its operand was.
func (t Term) derivatives(grad *Node) (ofA, ofB Term) {
	ofA = Term{A: grad, B: t.B, TransposeB: !t.TransposeB, Scale: t.Scale}
	if t.TransposeA {
		ofA = ofA.transposed()
	}
	ofB = Term{A: t.A, B: grad, TransposeA: !t.TransposeA, Scale: t.Scale}
	if t.TransposeB {
		ofB = ofB.transposed()
	}
	return ofA, ofB
}

func (t Term) transposed() Term {
	return Term{A: t.B, B: t.A, TransposeA: !t.TransposeB, TransposeB: !t.TransposeA, Scale: t.Scale}
}
