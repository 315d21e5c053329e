package model

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/layers"
)

// must is for set-up that cannot fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func wantClose(t testing.TB, got, want []float32) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) <= 1e-5*max(1, math.Abs(float64(b))) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func binary(width int) layers.Layer { return layers.Bernoulli().Of(width) }

func stackOf(widths ...int) (stack layers.Stack) {
	for i := range widths[1:] {
		stack = append(stack, must(layers.NewRBM(binary(widths[i]), binary(widths[i+1]), 1, uint64(i))))
	}
	return stack
}

// headed is an untrained model with an output layer.
func headed(stack layers.Stack, output layers.Layer) *Model {
	net := must(finetune.Lift(stack))
	return &Model{Stack: stack, Net: append(net, must(layers.NewDense(net.Top().To, output, 7)))}
}

// barsClassifier is an untrained model that fits datasets.Bars.
func barsClassifier() *Model {
	m := headed(stackOf(6, 5, 4), layers.Softmax().Of(2))
	m.Schema = datasets.Bars(2, 0).Schema
	return m
}

func labelJoint() *Model {
	top := must(layers.NewRBM(append(binary(5), layers.Softmax().Of(2)...), binary(4), 1, 3))
	top.Labelled = true
	return &Model{Stack: append(stackOf(6, 5), top)}
}

func saved(t testing.TB, m *Model) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), FileName)
	check(t, m.Save(path))
	return path
}
