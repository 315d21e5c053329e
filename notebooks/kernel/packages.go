package main

import (
	"slices"
	"strings"
)

// companions are what notebooks import beside dbn and the standard packages that gomacro ships.
var companions = []string{
	"gorgonia.org/gorgonia",
	"gorgonia.org/tensor",
	"gonum.org/v1/gonum/mat",
	"math/rand/v2",
}

// privateFolders hold no package that a notebook should import.
var privateFolders = []string{"internal", "cmd", "examples", "bench"}

// publicPackages lists the import paths that the module in dir offers its users.
func publicPackages(dir string) ([]string, error) {
	const importable = `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`
	paths, err := run(dir, "go", "list", "-find", "-f", importable, "./...")
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(strings.Fields(paths), isPrivate), nil
}

func isPrivate(importPath string) bool {
	return slices.ContainsFunc(privateFolders, func(folder string) bool {
		return strings.Contains(importPath+"/", "/"+folder+"/")
	})
}
