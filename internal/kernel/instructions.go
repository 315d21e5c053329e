package kernel

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// instructionSet is the innermost loops for one kind of processor. All else is shared Go.
type instructionSet[T Float] struct {
	name       string
	lanes      int // dense and sparse take widths that are multiples of it
	denseWidth int // the most columns that dense takes
	panelWidth int // the most columns that sparse takes

	dense       func(c, a, b Matrix[T], accumulate bool, next ahead) // may write rows of c up to a multiple of denseRows
	sparse      func(c Matrix[T], a compressed[T], b Matrix[T], accumulate bool, next ahead)
	compress    func(dst compressed[T], next int, src Matrix[T])
	transpose   func(dst, src Matrix[T])
	elementwise func(Function, operands[T])
	widen       func(dst []T, src []byte, divisor T)
	peak        func(rounds int) (multiplyAdds int) // nil in plain Go

	workspaces sync.Pool
}

const denseRows = 6

// limitVariable names the environment variable that holds the kernels to a lower instruction set.
const limitVariable = "DBN_ISA"

// setNames lists an architecture's instruction sets, from the lowest to the highest.
func setNames(architecture string) []string {
	switch architecture {
	case "amd64":
		return []string{"portable", "avx2", "avx512"}
	case "arm64":
		return []string{"portable", "neon"}
	}
	return []string{"portable"}
}

var (
	set32, errLimit = choose(os.Getenv(limitVariable))
	set64           = portable[float64]()
)

// supported lists what this processor can run, lowest first.
func supported() []*instructionSet[float32] {
	return append([]*instructionSet[float32]{portable[float32]()}, assemblySets()...)
}

func choose(limit string) (*instructionSet[float32], error) {
	sets, names := supported(), setNames(runtime.GOARCH)
	highest := slices.Index(names, strings.ToLower(limit))
	switch {
	case limit == "":
		return sets[len(sets)-1], nil
	case highest < 0:
		return sets[0], fmt.Errorf("%s is %q; on %s use one of %s, or leave it unset", limitVariable, limit, runtime.GOARCH, strings.Join(names, ", "))
	}
	return sets[min(highest, len(sets)-1)], nil
}

// InstructionSet names the float32 kernels in use. It fails if DBN_ISA names none of this architecture's.
func InstructionSet() (string, error) { return set32.name, errLimit }

func active[T Float]() *instructionSet[T] {
	if set, ok := any(set32).(*instructionSet[T]); ok {
		return set
	}
	return any(set64).(*instructionSet[T])
}

// workspace is the state of one call, kept between calls so that a warm one allocates nothing.
type workspace[T Float] struct {
	set         *instructionSet[T]
	scratch     scratch
	elementwise elementwiseJob[T]
	product     productJob[T]
}

func borrow[T Float]() *workspace[T] {
	set := active[T]()
	if w, ok := set.workspaces.Get().(*workspace[T]); ok {
		return w
	}
	return &workspace[T]{set: set}
}

func (w *workspace[T]) release() { w.set.workspaces.Put(w) }
