// Package model keeps a trained net together with its columns, scaling and class names: to predict with,
// to save as one safetensors file, and to load again.
package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/layers"
)

// Model is a trained deep belief net. Only Stack is required.
//
// Many goroutines may use a model at once, so long as none changes it. Between calls its weights may be
// trained and its fields reassigned: the next call sees the change.
type Model struct {
	// Schema says how the user's columns become rows. If it is nil, rows are used as they are.
	Schema *datasets.Schema
	// Stack is the net as pre-trained. Backprop never changes it, so a fine-tuned model still samples.
	Stack layers.Stack
	// Tuned is the stack after up-down fine-tuning, or nil.
	Tuned layers.Stack
	// Net is the net after backprop, or nil: a classifier, a regressor, or an autoencoder with twice as
	// many layers as Stack.
	Net  layers.Net
	Info Info

	quantiles    []float32 // of the training rows' free energy, evenly spaced
	fingerprints []uint64  // the lowest hashes of the training rows, in order
	compiled     atomic.Pointer[compiled]
}

// Info says how a model was made. It is saved with the model, and has no effect on its answers.
type Info struct {
	// Recipe is the resolved settings as TOML, with no path, time or host.
	Recipe string
	Seed   uint64
	// Metrics are the figures of the run. Those that are NaN or infinite are not saved.
	Metrics map[string]float64
	// Split says how rows were held out, in the terms of package experiment.
	Split json.RawMessage
}

// Kind is what a model is for.
type Kind string

// The kinds.
const (
	Classifier  Kind = "classifier" // by backprop, or a label-joint stack
	Regressor   Kind = "regressor"
	Autoencoder Kind = "autoencoder"
	Features    Kind = "features" // hidden layers with no output layer
)

// Generative returns the stack to sample from: Tuned, or else Stack.
func (m *Model) Generative() layers.Stack {
	if len(m.Tuned) > 0 {
		return m.Tuned
	}
	return m.Stack
}

// Kind tells what the model is for, by the shape of its layers.
func (m *Model) Kind() Kind {
	if len(m.Net) == 0 {
		if stack := m.Generative(); len(stack) > 0 && stack.Top().Labelled {
			return Classifier
		}
		return Features
	}
	switch output := m.Net.Top().To; {
	case len(m.Net) <= len(m.Stack) && sameUnits(output, m.Stack[len(m.Net)-1].Hidden):
		return Features // a lifted net, trained under a head that is not part of it
	case len(m.Net) == 2*len(m.Stack) && sameUnits(output, m.Stack[0].Inputs()) && !m.hasLabelHead():
		return Autoencoder
	case isChoice(output):
		return Classifier
	}
	return Regressor
}

// hasLabelHead reports whether the net is the stack with one more layer, which fits the schema's labels.
// Over a single RBM, an autoencoder is just as deep.
func (m *Model) hasLabelHead() bool {
	if m.Schema == nil || len(m.Net) != len(m.Stack)+1 {
		return false
	}
	output := m.Net.Top().To
	if isChoice(output) {
		return output.Width() == len(m.Schema.Classes)
	}
	return sameUnits(output, layers.Linear().Of(len(m.Schema.Names(datasets.RoleTarget))))
}

func isChoice(l layers.Layer) bool { return len(l) == 1 && l[0].Units.OneHot }

func sameUnits(a, b layers.Layer) bool {
	return slices.EqualFunc(a, b, func(a, b layers.Group) bool { return a.Width == b.Width && a.Units.Name == b.Units.Name })
}

// String gives the model's kind and the widths of its layers.
func (m *Model) String() string {
	if err := m.Validate(); err != nil {
		return "invalid model: " + err.Error()
	}
	text := fmt.Sprintf("%s %d", m.Kind(), m.width())
	for _, width := range m.hiddenWidths() {
		text += fmt.Sprint("-", width)
	}
	if m.predicts() {
		text += fmt.Sprint("-", m.outputs())
	}
	return text
}

// width is the number of values in an encoded row.
func (m *Model) width() int { return m.Stack[0].Inputs().Width() }

func (m *Model) predicts() bool { return m.Kind() == Classifier || m.Kind() == Regressor }

// outputs is the number of classes or targets.
func (m *Model) outputs() int {
	if len(m.Net) > 0 {
		return m.Net.Top().To.Width()
	}
	return m.Generative().Top().Classes()
}

// hiddenWidths lists the layers that Transform can give.
func (m *Model) hiddenWidths() (widths []int) {
	if len(m.Net) == 0 {
		for _, rbm := range m.Generative() {
			widths = append(widths, rbm.Hidden.Width())
		}
		return widths
	}
	depth := len(m.Net) - 1
	switch m.Kind() {
	case Autoencoder:
		depth = len(m.Stack)
	case Features:
		depth = len(m.Net)
	}
	for _, dense := range m.Net[:depth] {
		widths = append(widths, dense.To.Width())
	}
	return widths
}

// Validate reports what is wrong with a model that was put together by hand.
func (m *Model) Validate() error {
	if m == nil {
		return errors.New("the model is nil")
	}
	if err := m.Stack.Validate(); err != nil {
		return fmt.Errorf("the model's stack: %w", err)
	}
	if len(m.Tuned) > 0 {
		if err := m.Tuned.Validate(); err != nil {
			return fmt.Errorf("the model's tuned stack: %w", err)
		}
		if takes := m.Tuned[0].Inputs().Width(); takes != m.width() {
			return fmt.Errorf("the model's tuned stack takes %d values, but its stack takes %d", takes, m.width())
		}
	}
	if len(m.Net) > 0 {
		if err := m.Net.Validate(); err != nil {
			return fmt.Errorf("the model's net: %w", err)
		}
		if takes := m.Net[0].From.Width(); takes != m.width() {
			return fmt.Errorf("the model's net takes %d values, but its stack takes %d", takes, m.width())
		}
		if len(m.Net) < 2 && m.Kind() != Features {
			return errors.New("the model's net needs a hidden layer and an output layer")
		}
	}
	if m.Schema == nil {
		return nil
	}
	return m.validateSchema()
}

func (m *Model) validateSchema() error {
	if err := m.Schema.Validate(); err != nil {
		return err
	}
	classes, targets := len(m.Schema.Classes), len(m.Schema.Names(datasets.RoleTarget))
	switch joined := m.Generative().Top().Classes(); {
	case m.Schema.Width() != m.width():
		return fmt.Errorf("the model's schema gives %d values, but its stack takes %d", m.Schema.Width(), m.width())
	case m.Kind() == Classifier && classes != m.outputs():
		return fmt.Errorf("the model tells %d classes apart, but its schema names %d", m.outputs(), classes)
	case joined > 0 && classes != joined:
		return fmt.Errorf("the model's stack has %d label units, but its schema names %d classes", joined, classes)
	case m.Kind() == Regressor && targets != m.outputs():
		return fmt.Errorf("the model predicts %d targets, but its schema names %d", m.outputs(), targets)
	}
	return nil
}
