package graph

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/internal/kernel"
)

// Softmax turns each row of x into probabilities. It does not overflow.
func (b *Builder) Softmax(x *Node) *Node {
	if !b.matrix("softmax", x) {
		return nil
	}
	return b.add(&op{
		name: "softmax", operation: Operation{Kind: "softmax"},
		routine: routine{softmax[float32], softmax[float64]}, differentiable: 1,
		derivative: func(b *Builder, _ gorgonia.Nodes, p, grad *Node) gorgonia.Nodes {
			return gorgonia.Nodes{b.Mul(b.Sub(grad, b.RowSums(b.Mul(grad, p))), p)}
		},
	}, x.Shape(), x)
}

// LogSumExp is a one-column matrix with log Σ eˣ for each row of x. It does not overflow.
func (b *Builder) LogSumExp(x *Node) *Node {
	if !b.matrix("log sum exp", x) {
		return nil
	}
	return b.add(&op{
		name: "log sum exp", operation: Operation{Kind: "logsumexp"},
		routine: routine{logSumExp[float32], logSumExp[float64]}, differentiable: 1,
		derivative: func(b *Builder, operands gorgonia.Nodes, _, grad *Node) gorgonia.Nodes {
			return gorgonia.Nodes{b.Mul(b.Softmax(operands[0]), grad)}
		},
	}, tensor.Shape{x.Shape()[0], 1}, x)
}

// SoftmaxCrossEntropy is a one-column matrix with −Σ target·log softmax(logits) for each row.
// A row of targets need not add up to one: scale it to weight that row.
func (b *Builder) SoftmaxCrossEntropy(logits, targets *Node) *Node {
	if b.usable("cross-entropy", logits, targets) && !slices.Equal(logits.Shape(), targets.Shape()) {
		return b.Fail(fmt.Errorf("cross-entropy: the logits have shape %v but the targets %v; give a one-hot row for each example", logits.Shape(), targets.Shape()))
	}
	return b.RowSums(b.Mul(b.Sub(b.LogSumExp(logits), logits), targets))
}

func softmax[T kernel.Float](dst kernel.Matrix[T], operands []kernel.Matrix[T]) {
	kernel.Softmax(dst, operands[0])
}

func logSumExp[T kernel.Float](dst kernel.Matrix[T], operands []kernel.Matrix[T]) {
	kernel.LogSumExp(dst.Data, operands[0])
}
