// Command kernel builds and installs "Go (dbn)", a Jupyter kernel: gophernotes with dbn, gorgonia
// and tensor compiled in. From the root of a clone, with Go and Jupyter on the PATH:
//
//	go -C notebooks/kernel run . install
//
// The kernel goes into the folder that "jupyter --data-dir" prints, which JUPYTER_DATA_DIR
// overrides. It then needs neither Go nor the clone. Install again after changing the library.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const (
	kernelName  = "dbn"
	displayName = "Go (dbn)"
	usage       = "go -C notebooks/kernel run . install"
)

func main() {
	if len(os.Args) != 2 || os.Args[1] != "install" {
		fmt.Fprintln(os.Stderr, "usage:", usage)
		os.Exit(2)
	}
	if err := install(); err != nil {
		fmt.Fprintln(os.Stderr, "kernel:", err)
		os.Exit(1)
	}
}

func install() error {
	if module, err := run(".", "go", "list", "-m"); err != nil || module != kernelModule {
		return errors.Join(fmt.Errorf("run this from the root of a clone, as %q", usage), err)
	}
	dataDir, err := run(".", "jupyter", "--data-dir")
	if err != nil {
		return fmt.Errorf("install Jupyter first: %w", err)
	}
	home, err := filepath.Abs(filepath.Join(dataDir, "kernels", kernelName))
	if err != nil {
		return err
	}
	packages, err := publicPackages(libraryDir)
	if err != nil {
		return err
	}
	packages = append(packages, companions...)

	fmt.Println("Fetching modules")
	module, err := newBuildModule(packages)
	if err != nil {
		return err
	}
	fmt.Printf("Generating bindings for %d packages\n", len(packages))
	if err := module.bind(packages); err != nil {
		return err
	}
	fmt.Println("Compiling the kernel, which takes some minutes the first time")
	binary, err := module.compile(home)
	if err != nil {
		return err
	}
	if err := writeSpec(binary); err != nil {
		return err
	}
	fmt.Printf("Installed %q in %s\n", displayName, home)
	return nil
}

// writeSpec puts the file by which Jupyter finds a kernel beside its binary.
func writeSpec(binary string) error {
	spec, err := json.MarshalIndent(map[string]any{
		"argv":         []string{binary, "{connection_file}"},
		"display_name": displayName,
		"language":     "go",
	}, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(filepath.Dir(binary), "kernel.json"), string(spec)+"\n")
}
