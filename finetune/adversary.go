package finetune

import "github.com/dbn/dbn/graph"

// worst adds x with each row moved by a Euclidean distance, in the direction in which its loss rises fastest.
// No gradient flows through the move.
func worst(b *graph.Builder, x *graph.Node, distance float64, loss func(x *graph.Node) *graph.Node) *graph.Node {
	// gorgonia differentiates by inputs only, and each node once: an input of zeros starts a path of its own.
	probe := b.Input("probe", x.Dtype(), x.Shape()...)
	slopes := b.Grad(b.Mean(loss(b.Add(x, probe))), probe)
	if b.Err() != nil {
		return nil
	}
	const boost, floor = 1e12, 1e-30 // the squares of a sure row's slopes would underflow
	slope := b.Scale(b.StopGradient(slopes[0]), boost)
	length := b.Sqrt(b.Shift(b.RowSums(b.Mul(slope, slope)), floor))
	return b.Add(b.Scale(b.Div(slope, length), distance), x)
}

// addUnlabelledCosts adds to a classifier's loss what it can learn from rows without their labels:
// to give one answer throughout a row's neighbourhood, and to be sure of it.
func addUnlabelledCosts(b *graph.Builder, loss *graph.Node, pass Pass, s Settings) *graph.Node {
	whole := pass
	whole.Training = false // no dropout
	logits := whole.Logits(pass.Unlabelled)
	belief := b.Softmax(logits)
	if s.Consistency > 0 {
		doubt := func(x *graph.Node) *graph.Node { return b.SoftmaxCrossEntropy(pass.Logits(x), b.StopGradient(belief)) }
		loss = b.Add(loss, doubt(worst(b, pass.Unlabelled, s.Consistency, doubt)))
	}
	if s.Confidence > 0 {
		loss = b.Add(loss, b.Scale(b.SoftmaxCrossEntropy(logits, belief), s.Confidence))
	}
	return loss
}
