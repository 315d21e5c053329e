package main

import (
	"fmt"
	"strings"

	"github.com/dbn/dbn/internal/kernel/_asm/spec"
)

// tables lists the kernels of one architecture's instruction sets, as Go source.
type tables[V any] struct {
	source   strings.Builder
	previous string
}

// add emits every kernel of a set that is wider than those before it.
func (t *tables[V]) add(s spec.Set[V]) {
	line := func(format string, args ...any) { fmt.Fprintf(&t.source, format+"\n", args...) }
	shape := s.Shape()
	name := strings.ToLower(shape.Name)
	line("\nvar %s = assembly{\nlanes: %d,", name, shape.Lanes)
	if t.previous != "" {
		line("narrower: &%s,", t.previous)
	}
	for i, field := range []string{"dense", "shortDense"} {
		line("%s: []denseKernel{%s},", field, eachWidth(shape.DenseVectors, func(vectors int) string { return s.Dense(spec.DenseRows-i, vectors) }))
	}
	line("sparse: []sparseKernel{%s},", eachWidth(shape.PanelVectors, s.Sparse))
	line("compress: %s,\ntranspose: %s,\nwiden: %s,\npeak: %s,", s.Compress(), s.Transpose(), s.Widen(), s.Peak())
	line("elementwise: [functionCount]elementwiseKernel{")
	for _, f := range spec.Functions[V]() {
		line("%s: %s,", f.Name, s.Elementwise(f))
	}
	line("},\n}")
	t.previous = name
}

// eachWidth emits one kernel for each width from 1 to most vectors, and lists their names.
func eachWidth(most int, emit func(vectors int) string) string {
	var names []string
	for vectors := 1; vectors <= most; vectors++ {
		names = append(names, emit(vectors))
	}
	return strings.Join(names, ", ")
}
