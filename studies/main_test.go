package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dbn/dbn/experiment/sweep"
	"github.com/dbn/dbn/internal/kit"
)

func TestEverySweepFileIsSoundAndNamesItsArms(t *testing.T) {
	for _, path := range slices.Concat(kit.Must(filepath.Glob("*.toml")), kit.Must(filepath.Glob("small/*.toml"))) {
		s, by := kit.Must(sweep.Read(path)), studies[filepath.Base(path)[:1]].by
		if want := "--by " + strings.Join(by, ",") + "\n"; !strings.Contains(string(kit.Must(os.ReadFile(path))), want) || len(s.Seeds) < 3 {
			t.Errorf("%s should have three seeds, and say %s", path, want)
		}
		if s.Recipe["data"] == "mnist" {
			kit.Must(os.Stat(filepath.Join("small", path)))
			continue
		}
		s.Seeds = s.Seeds[:1]
		kit.Must(s.Check(t.Context(), sweep.Options{}))
	}
}

func TestStudiesAreDrawn(t *testing.T) {
	for number, grid := range map[string]map[string][]any{
		"2": {"pretrain.epochs": {0, 1}, "layers": {2, []any{2, 2}}},
		"4": {"pretrain.epochs": {0}, "finetune.epochs": {1, 2}},
		"5": {"pretrain.epochs": {1, 2}, "gradient": {map[string]any{"name": "exact", "pretrain.exact": true, "likelihood": true}}},
	} {
		s := sweep.Sweep{Recipe: map[string]any{"data": "bars", "layers": 2, "hidden": "bernoulli", "finetune.epochs": 1}, Grid: grid}
		if number == "4" {
			s.Recipe["data"] = "mnist-sample"
		}
		dir := t.TempDir()
		kit.OK(t, kit.Must(s.Check(t.Context(), sweep.Options{})).Run(t.Context(), dir, sweep.Options{}))
		picture := filepath.Join(dir, "plot.svg")
		kit.OK(t, run(t.Context(), []string{number, dir, picture}))
		if arm := map[string]string{"2": "pre-trained", "4": "random, epoch 2", "5": "exact"}[number]; !strings.Contains(string(kit.Must(os.ReadFile(picture))), arm) {
			t.Errorf("the plot of study %s lacks %q", number, arm)
		}
	}
}
