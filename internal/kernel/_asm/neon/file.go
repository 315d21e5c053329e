// Package neon emits the arm64 kernels as text for Go's assembler, since avo knows only x86.
// It uses nothing beyond ARMv8.0.
package neon

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"

	"github.com/dbn/dbn/internal/kernel/_asm/spec"
)

const (
	lanes       = 4
	laneBytes   = 4
	vectorBytes = lanes * laneBytes
)

// File is a spec.Set that collects the kernels it emits.
type File struct {
	code, data, declarations strings.Builder
	tables                   map[string]bool
}

// NewFile returns a file that holds only pause.
func NewFile() *File {
	f := &File{tables: map[string]bool{}}
	// YIELD does nothing on a core with one thread, while a barrier does wait.
	f.function("pause", "func()", func(r *routine) { r.emit("ISB $15") })
	return f
}

// Shape has a panel of 16 sums, for four pipes that each take four cycles over a multiply-add.
func (*File) Shape() spec.Shape {
	return spec.Shape{Name: "NEON", Lanes: lanes, DenseVectors: 4, PanelVectors: 16}
}

// Assembly returns the kernels and their data.
func (f *File) Assembly() string {
	return "\n#include \"textflag.h\"\n" + f.code.String() + f.data.String()
}

// Declarations returns the kernels' declarations in Go.
func (f *File) Declarations() string { return f.declarations.String() }

func (f *File) function(name, signature string, body func(*routine)) {
	r := &routine{file: f, signature: must(gotypes.ParseSignature(signature))}
	declaration := "func " + name + strings.TrimPrefix(signature, "func")
	fmt.Fprintf(&f.declarations, "\n//go:noescape\n%s\n", declaration)
	fmt.Fprintf(&f.code, "\n// %s\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", declaration, name, r.signature.Bytes())
	body(r)
	r.emit("RET")
}

// kernel emits a function of this instruction set, and returns its name.
func (f *File) kernel(name, signature string, body func(*routine)) string {
	name += f.Shape().Name
	f.function(name, signature, body)
	return name
}

// flushingKernel is a kernel that runs with denormals flushed to zero, in operands and results alike.
func (f *File) flushingKernel(name, signature string, body func(*routine)) string {
	const flushToZero = 1 << 24
	return f.kernel(name, signature, func(r *routine) {
		callers := r.register()
		r.emit("MRS FPCR, %s", callers)
		r.emit("ORR $%#x, %s, %s", flushToZero, callers, scratch)
		r.emit("MSR %s, FPCR", scratch)
		body(r)
		r.emit("MSR %s, FPCR", callers)
	})
}

// table returns the symbol of read-only words, defined once under their name.
func (f *File) table(name string, words ...uint32) string {
	if !f.tables[name] {
		f.tables[name] = true
		f.data.WriteString("\n")
		for i, word := range words {
			fmt.Fprintf(&f.data, "DATA %s<>+%d(SB)/4, $0x%08x\n", name, 4*i, word)
		}
		fmt.Fprintf(&f.data, "GLOBL %s<>(SB), RODATA|NOPTR, $%d\n", name, 4*len(words))
	}
	return name + "<>(SB)"
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
