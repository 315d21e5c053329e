// Package x86 emits the AVX2 and AVX-512 kernels with avo.
package x86

import (
	. "github.com/mmcloughlin/avo/build"

	"github.com/dbn/dbn/internal/kernel/_asm/spec"
)

// Write passes each instruction set, narrowest first, to emit. Then it writes the assembly and its
// declarations to the files that avo's flags name.
func Write(emit func(spec.Set[vec])) {
	ConstraintExpr(spec.Constraint)
	TEXT("pause", NOSPLIT, "func()")
	PAUSE()
	RET()
	emit(isa{spec.Shape{Name: "AVX2", Lanes: 8, DenseVectors: 2, PanelVectors: 8}})
	emit(isa{spec.Shape{Name: "AVX512", Lanes: 16, DenseVectors: 4, PanelVectors: 8}})
	Generate()
}
