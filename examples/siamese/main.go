// Siamese passes two digits through one pre-trained encoder, and trains it so that the distance between
// their codes tells whether they are of the same class.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/pretrain"
)

const (
	batch, pixels = 50, 28 * 28
	threshold     = 3 // the squared distance below which two codes count as alike
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	train, test, err := datasets.MNISTSample()
	if err != nil {
		return err
	}
	stack, err := pretrain.Greedy(context.Background(), train, []int{48, 24}, pretrain.Settings{Epochs: 1})
	if err != nil {
		return err
	}

	b := graph.NewBuilder(gorgonia.NewGraph(), nil)
	p := pairs{
		left: b.Input("left", tensor.Float32, batch, pixels), right: b.Input("right", tensor.Float32, batch, pixels),
		sign: b.Input("sign", tensor.Float32, batch, 1),
	}
	encoder := stack.In(b.Graph())
	difference := b.Sub(b.Check(encoder.Forward(p.left)), b.Check(encoder.Forward(p.right)))
	distance := b.RowSums(b.Mul(difference, difference))
	mistake := b.Mul(b.Shift(distance, -threshold), p.sign) // positive for a pair on the wrong side
	updates := b.Minimize(&graph.Adam{Rate: 0.01}, b.Mean(b.Softplus(mistake)), encoder.Learnables()...)
	if err := b.Err(); err != nil {
		return err
	}

	before, err := p.accuracy(test, 20, mistake)
	if err != nil {
		return err
	}
	if _, err := p.accuracy(train, 300, mistake, updates...); err != nil {
		return err
	}
	after, err := p.accuracy(test, 20, mistake)
	if err != nil {
		return err
	}
	fmt.Printf("test pairs judged rightly: %.1f%% pre-trained, %.1f%% fine-tuned\n", 100*before, 100*after)
	if after < max(0.8, before) {
		return fmt.Errorf("the encoder did not learn: its accuracy is %.2f", after)
	}
	return nil
}

// pairs is the inputs of the graph. sign is 1 for a pair of one class, and otherwise −1.
type pairs struct{ left, right, sign *gorgonia.Node }

// accuracy returns the share of random pairs that are judged rightly. With updates, it trains on them too.
func (p pairs) accuracy(digits *datasets.Set, batches int, mistake *gorgonia.Node, updates ...graph.Update) (float64, error) {
	program, err := graph.Compile(gorgonia.Nodes{mistake}, updates...)
	if err != nil {
		return 0, err
	}
	random, right := rand.New(rand.NewPCG(1, 0)), 0
	for range batches {
		p.load(digits, random)
		if err := program.Run(); err != nil {
			return 0, err
		}
		for _, m := range program.Float64s(mistake) {
			if m < 0 {
				right++
			}
		}
	}
	return float64(right) / float64(batches*batch), nil
}

// load draws a batch in which every other pair is of one class.
func (p pairs) load(digits *datasets.Set, random *rand.Rand) {
	elements := func(n *gorgonia.Node) []float32 { return n.Value().Data().([]float32) }
	for i := range batch {
		alike := i%2 == 0
		left, right := random.IntN(digits.Len()), random.IntN(digits.Len())
		for left == right || alike != (digits.Labels[left] == digits.Labels[right]) {
			right = random.IntN(digits.Len())
		}
		digits.Read(elements(p.left)[i*pixels:][:pixels], left)
		digits.Read(elements(p.right)[i*pixels:][:pixels], right)
		elements(p.sign)[i] = float32(1 - 2*(i%2))
	}
}
