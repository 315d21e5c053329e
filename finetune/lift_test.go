package finetune_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/internal/kit"
	"github.com/dbn/dbn/layers"
)

func stacks() map[string]layers.Stack {
	return map[string]layers.Stack{
		"bernoulli":   kit.Stack(6, 5, 3),
		"label-joint": kit.Labelled(2, 6, 5, 3),
		"untied":      kit.Untied(kit.Stack(6, 5, 3)),
		"float64":     kit.Stack(6, 5, 3).As(tensor.Float64),
		"gaussian": {
			kit.RBM(layers.Gaussian(0.5).Of(6), layers.Rectified().Of(4), 1),
			kit.RBM(layers.Rectified().Of(4), layers.Stepped().Of(3), 2),
			kit.RBM(layers.Stepped().Of(3), layers.Linear().Of(2), 3),
		},
	}
}

func TestLiftedAndUnrolledNetsComputeWhatTheStackDoes(t *testing.T) {
	for name, stack := range stacks() {
		t.Run(name, func(t *testing.T) {
			net := kit.Must(finetune.Lift(stack))
			for depth := 1; depth <= len(stack); depth++ {
				kit.Close(t, fmt.Sprint("layer ", depth), predict(net[:depth], bars), kit.Flat(kit.Must(stack[:depth].Transform(bars))), 1e-6)
			}
			kit.Close(t, "unrolled", predict(kit.Must(finetune.Unroll(stack)), bars), kit.Flat(kit.Must(stack.Reconstruct(bars))), 1e-4)
		})
	}
}

func TestFineTuningLeavesTheStackAsItWas(t *testing.T) {
	for name, stack := range stacks() {
		t.Run(name, func(t *testing.T) {
			want, s := kit.Parameters(stack...), finetune.Settings{Epochs: 1}
			kit.Must(finetune.Classifier(t.Context(), stack, bars, s))
			kit.Must(finetune.Regressor(t.Context(), stack, prices(), s))
			kit.Must(finetune.Autoencoder(t.Context(), stack, bars, s))
			kit.Must(finetune.UpDown(t.Context(), stack, bars, finetune.UpDownSettings{Epochs: 1, Rate: 1e-6}))
			kit.Close(t, "parameters", kit.Parameters(stack...), want, 0)
		})
	}
}

func TestTrainingLinksNoPlottingCommandLineOrONNXCode(t *testing.T) {
	linked := string(kit.Must(exec.CommandContext(t.Context(), "go", "list", "-deps", "../layers", "../pretrain", ".").Output()))
	if !strings.Contains(linked, "gorgonia.org/gorgonia\n") {
		t.Fatalf("go list gave %q", linked)
	}
	for _, unwanted := range []string{"gonum.org/v1/plot", "dbn/viz", "dbn/cmd", "kong", "progressbar", "toml", "onnx", "dbn/internal/kit"} {
		if strings.Contains(linked, unwanted) {
			t.Errorf("it links %s", unwanted)
		}
	}
}
