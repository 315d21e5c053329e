package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// run runs a program in dir and returns what it printed. A failure quotes its complaints.
func run(dir, program string, args ...string) (string, error) {
	var complaints bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = dir, &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, args[0], err, &complaints)
	}
	return strings.TrimSpace(string(output)), nil
}

// writeFile writes a file, making its folder if need be.
func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}

// concatenate writes the sources, one after another, to path.
func concatenate(path string, sources ...string) error {
	var all []byte
	for _, source := range sources {
		content, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		all = append(all, content...)
	}
	return writeFile(path, string(all))
}
