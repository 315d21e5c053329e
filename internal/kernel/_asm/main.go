// Command _asm generates the AVX2, AVX-512 and NEON kernels, and the tables that list them.
// All sets come from the same formulas, so they round alike and give the same bits.
package main

import (
	"go/format"
	"log"
	"os"

	"github.com/mmcloughlin/avo/reg"

	"github.com/dbn/dbn/internal/kernel/_asm/neon"
	"github.com/dbn/dbn/internal/kernel/_asm/spec"
	"github.com/dbn/dbn/internal/kernel/_asm/x86"
)

//go:generate go run . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg kernel

func main() {
	var amd64 tables[reg.VecVirtual]
	x86.Write(amd64.add)
	writeGo("../tables_amd64.go", amd64.source.String())

	var arm64 tables[neon.Value]
	file := neon.NewFile()
	arm64.add(file)
	write("../kernels_arm64.s", []byte(spec.Header+file.Assembly()))
	writeGo("../kernels_arm64.go", file.Declarations())
	writeGo("../tables_arm64.go", arm64.source.String())
}

func writeGo(path, declarations string) {
	source, err := format.Source([]byte(spec.Header + "\npackage kernel\n" + declarations))
	if err != nil {
		log.Fatal(err)
	}
	write(path, source)
}

func write(path string, content []byte) {
	if err := os.WriteFile(path, content, 0o644); err != nil {
		log.Fatal(err)
	}
}
