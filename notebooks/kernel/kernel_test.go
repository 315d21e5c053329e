package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPublicPackagesAreThoseAUserCanImport(t *testing.T) {
	dir := t.TempDir()
	for path, text := range map[string]string{
		"go.mod":                  "module library\n",
		"model/a.go":              "package model",
		"model/onnx/a.go":         "package onnx",
		"benchmarks/a.go":         "package benchmarks",
		"model/internal/a.go":     "package internal",
		"internal/kernel/a.go":    "package kernel",
		"cmd/dbn/flags/a.go":      "package flags",
		"examples/shared/a.go":    "package shared",
		"bench/a.go":              "package bench",
		"tool/a.go":               "package main",
		"acceptance/only_test.go": "package acceptance",
	} {
		if err := writeFile(filepath.Join(dir, path), text); err != nil {
			t.Fatal(err)
		}
	}
	got, err := publicPackages(dir)
	want := []string{"library/benchmarks", "library/model", "library/model/onnx"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestSpecStartsTheBinary(t *testing.T) {
	home := filepath.Join(t.TempDir(), "a folder")
	binary := filepath.Join(home, "gophernotes")
	if err := writeSpec(binary); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(home, "kernel.json"))
	if err != nil {
		t.Fatal(err)
	}
	var spec struct{ Argv []string }
	if err := json.Unmarshal(text, &spec); err != nil {
		t.Fatal(err)
	}
	if want := []string{binary, "{connection_file}"}; !slices.Equal(spec.Argv, want) {
		t.Errorf("argv is %q, want %q", spec.Argv, want)
	}
}

func TestInstallOutsideItsFolderSaysHowToRunIt(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := install(); err == nil || !strings.Contains(err.Error(), usage) {
		t.Errorf("got %v, want the usage", err)
	}
}
