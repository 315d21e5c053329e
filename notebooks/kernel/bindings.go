package main

import (
	"bytes"
	"fmt"
	"go/build"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/cosmos72/gomacro/base/genimport"
	"github.com/cosmos72/gomacro/base/paths"
)

// bindingsDir is where gomacro's generator writes, under what it takes for GOPATH.
const bindingsDir = "github.com/cosmos72/gomacro/imports/thirdparty"

// registrySource declares the two names that generated bindings expect of their package.
const registrySource = `package thirdparty

import "github.com/cosmos72/gomacro/imports"

type Package = imports.Package

var Packages = imports.Packages
`

// bind generates the tables through which the interpreter calls the compiled packages.
func (m buildModule) bind(packages []string) error {
	if err := m.pinVersions(packages); err != nil {
		return err
	}
	if err := writeFile(m.path(bindingsDir, "registry.go"), registrySource); err != nil {
		return err
	}
	build.Default.GOPATH, paths.GoSrcDir = m.dir, m.dir

	const compiledIn = "_3" // gomacro's name for an import that is linked in, not loaded as a plugin
	imports := make(map[string]genimport.PackageName)
	for _, path := range packages {
		imports[path] = compiledIn
	}
	var log bytes.Buffer
	importer := genimport.DefaultImporter(&genimport.Output{Stdout: &log, Stderr: &log})
	if _, err := importer.ImportPackagesOrError(imports, true); err != nil {
		return fmt.Errorf("generating bindings: %w\n%s", err, &log)
	}
	return nil
}

// pinVersions points GOPROXY at a folder that lists only the versions in use. The generator runs
// "go get" on each package, which would otherwise upgrade it.
func (m buildModule) pinVersions(packages []string) error {
	const moduleVersion = "{{with .Module}}{{if not .Replace}}{{.Path}}@{{.Version}}{{end}}{{end}}"
	modules, err := run(m.dir, "go", append([]string{"list", "-f", moduleVersion}, packages...)...)
	if err != nil {
		return err
	}
	for module := range strings.FieldsSeq(modules) {
		path, version, _ := strings.Cut(module, "@")
		if err := writeFile(m.path("versions", path, "@v", "list"), version+"\n"); err != nil {
			return err
		}
	}
	proxy := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(m.path("versions")), "/")}
	return os.Setenv("GOPROXY", proxy.String())
}
