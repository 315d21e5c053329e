package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	libraryModule = "github.com/dbn/dbn"
	libraryDir    = "../.."
	kernelModule  = libraryModule + "/notebooks/kernel"
	gophernotes   = "github.com/gopherdata/gophernotes"
)

// startupSource joins gophernotes' main package.
//
//go:embed startup.go.txt
var startupSource string

// buildModule is the scratch module in which the kernel is put together. It joins this module's
// requirements to the library's at each install, so no committed file has to follow the library's.
type buildModule struct {
	dir string // absolute
}

// newBuildModule starts the module afresh and fetches all that gophernotes and packages need.
func newBuildModule(packages []string) (buildModule, error) {
	dir, err := filepath.Abs("_build")
	if err != nil {
		return buildModule{}, err
	}
	if err := os.RemoveAll(dir); err != nil {
		return buildModule{}, err
	}
	m := buildModule{dir}
	if err := concatenate(m.path("go.mod"), "go.mod"); err != nil {
		return m, err
	}
	if err := concatenate(m.path("go.sum"), "go.sum", filepath.Join(libraryDir, "go.sum")); err != nil {
		return m, err
	}
	for _, args := range [][]string{
		{"mod", "edit", "-require", libraryModule + "@v0.0.0", "-replace", libraryModule + "=../" + libraryDir},
		append([]string{"list", "-mod=mod", "-deps", gophernotes}, packages...), // completes go.mod
		{"mod", "download"},
	} {
		if _, err := run(dir, "go", args...); err != nil {
			return m, err
		}
	}
	return m, nil
}

func (m buildModule) path(elements ...string) string {
	return filepath.Join(m.dir, filepath.Join(elements...))
}

// compile builds gophernotes with the bindings into the folder home, and returns the binary's path.
func (m buildModule) compile(home string) (string, error) {
	if err := m.copyGophernotes(); err != nil {
		return "", err
	}
	if err := m.useOurInterpreter(); err != nil {
		return "", err
	}
	// Files initialize in the order of their names, and ours must follow x_package.go.
	if err := writeFile(m.path("gophernotes", "zz_startup.go"), startupSource); err != nil {
		return "", err
	}
	binary := filepath.Join(home, "gophernotes")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	_, err := run(m.dir, "go", "build", "-buildvcs=false", "-o", binary, "./gophernotes")
	return binary, err
}

// copyGophernotes takes its main package out of the module cache, where no file can be added to it.
func (m buildModule) copyGophernotes() error {
	sources, err := run(m.dir, "go", "list", "-f", "{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}", gophernotes)
	if err != nil {
		return err
	}
	for source := range strings.SplitSeq(sources, "\n") {
		if err := concatenate(m.path("gophernotes", filepath.Base(source)), source); err != nil {
			return err
		}
	}
	return nil
}

// useOurInterpreter has the copy of gophernotes take its interpreter from the start-up file.
func (m buildModule) useOurInterpreter() error {
	const theirs, ours = "interp.New()", "newInterpreter()"
	path := m.path("gophernotes", "kernel.go")
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, after, found := strings.Cut(string(source), theirs)
	if !found {
		return fmt.Errorf("%s does not call %s; is gophernotes at the version in go.mod?", path, theirs)
	}
	return writeFile(path, before+ours+after)
}
