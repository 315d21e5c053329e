// Convolution feeds a stock gorgonia convolution to a stack. The stack is pre-trained on the feature maps,
// and then a stock machine and a stock solver train the filters, the stack and a softmax layer together.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/graph"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/pretrain"
)

const (
	batch, side, classes = 50, 28, 10
	channels, patch      = 4, 4
	features             = channels * (side / patch) * (side / patch)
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
	n := newNetwork()
	maps, err := n.apply(n.maps, train, 2000)
	if err != nil {
		return err
	}
	stack, err := pretrain.Greedy(context.Background(), maps, []int{64}, pretrain.Settings{Epochs: 3})
	if err != nil {
		return err
	}
	if err := n.addClassifier(stack); err != nil {
		return err
	}
	if err := n.fit(train); err != nil {
		return err
	}

	logits, err := n.apply(n.logits, test, 1000)
	if err != nil {
		return err
	}
	accuracy := 0.0
	for i := range logits.Len() {
		if row := logits.Row(i); slices.Index(row, slices.Max(row)) == test.Labels[i] {
			accuracy += 1 / float64(logits.Len())
		}
	}
	fmt.Printf("test accuracy: %.1f%%\n", 100*accuracy)
	if accuracy < 0.75 {
		return fmt.Errorf("the net did not learn: its accuracy is %.2f", accuracy)
	}
	return nil
}

type network struct {
	b                  *graph.Builder
	images, targets    *gorgonia.Node
	maps, logits, cost *gorgonia.Node
	learnables         gorgonia.Nodes
}

// newNetwork builds the graph as far as the feature maps.
func newNetwork() *network {
	// gorgonia's initialisers are seeded from the clock.
	random, weights := rand.New(rand.NewPCG(1, 0)), make([]float32, channels*patch*patch)
	for i := range weights {
		weights[i] = float32(random.NormFloat64())
	}

	b := graph.NewBuilder(gorgonia.NewGraph(), nil)
	images := b.Input("images", tensor.Float32, batch, 1, side, side)
	filters := b.Parameter("filters", tensor.New(tensor.WithShape(channels, 1, patch, patch), tensor.WithBacking(weights)))
	maps := gorgonia.Must(gorgonia.Conv2d(images, filters, tensor.Shape{patch, patch}, nil, []int{patch, patch}, nil))
	maps = gorgonia.Must(gorgonia.Reshape(maps, tensor.Shape{batch, features}))
	return &network{
		b: b, images: images, targets: b.Input("targets", tensor.Float32, batch, classes),
		maps: b.Sigmoid(b.Shift(maps, -2)), learnables: gorgonia.Nodes{filters}, // the shift turns blank patches off
	}
}

// addClassifier puts the stack on the feature maps, and a softmax layer on the stack.
func (n *network) addClassifier(stack layers.Stack) error {
	encoder := stack.In(n.b.Graph())
	codes, err := encoder.Forward(n.maps)
	if err != nil {
		return err
	}
	head, err := layers.NewDense(stack.Top().Hidden, layers.Softmax().Of(classes), 1)
	if err != nil {
		return err
	}
	weights, bias := head.Nodes(n.b)
	n.learnables = slices.Concat(n.learnables, encoder.Learnables(), gorgonia.Nodes{weights, bias})
	n.logits = head.Input(n.b, codes)
	n.cost = n.b.Mean(n.b.SoftmaxCrossEntropy(n.logits, n.targets))
	return n.b.Err()
}

// fit makes one pass over the digits.
func (n *network) fit(digits *datasets.Set) error {
	if _, err := gorgonia.Grad(n.cost, n.learnables...); err != nil {
		return err
	}
	// The subgraph leaves out the gradient of the images, which gorgonia.Grad adds unasked.
	roots := gorgonia.Nodes{n.cost}
	for _, learnable := range n.learnables {
		roots = append(roots, learnable.Deriv())
	}
	machine := gorgonia.NewTapeMachine(n.b.Graph().ExactSubgraphRoots(roots...),
		gorgonia.BindDualValues(n.learnables...), gorgonia.WithEngine(graph.Engine{}))
	solver := gorgonia.NewAdamSolver(gorgonia.WithLearnRate(0.02))

	for first := 0; first+batch <= digits.Len(); first += batch {
		n.load(digits, first)
		if err := machine.RunAll(); err != nil {
			return err
		}
		if err := solver.Step(gorgonia.NodesToValueGrads(n.learnables)); err != nil {
			return err
		}
		machine.Reset()
	}
	return machine.Close()
}

// apply returns the values of a node for the first rows of a set.
func (n *network) apply(output *gorgonia.Node, digits *datasets.Set, rows int) (datasets.Matrix, error) {
	result := datasets.Matrix{Columns: output.Shape()[1]}
	program, err := graph.Compile(gorgonia.Nodes{output})
	if err != nil {
		return result, err
	}
	for first := 0; first < rows; first += batch {
		n.load(digits, first)
		if err := program.Run(); err != nil {
			return result, err
		}
		result.Values = append(result.Values, program.Value(output).Data().([]float32)...)
	}
	return result, nil
}

// load writes a batch into the graph's inputs.
func (n *network) load(digits *datasets.Set, first int) {
	images, targets := n.images.Value().Data().([]float32), n.targets.Value().Data().([]float32)
	clear(targets)
	for i := range batch {
		digits.Read(images[i*side*side:][:side*side], first+i)
		targets[i*classes+digits.Labels[first+i]] = 1
	}
}
