package experiment

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// petRows makes a CSV in which two measurements tell the kind and the price. The coat tells nothing.
func petRows(count int, seed uint64) []string {
	random, lines := rand.New(rand.NewPCG(seed, 0)), []string{"height,weight,coat,kind,price,age"}
	for i := range count {
		height, weight := 20+30*float64(i%2)+random.NormFloat64(), 5+10*float64(i%2)+random.NormFloat64()
		coat, kind := []string{"short", "long"}[random.IntN(2)], []string{"cat", "dog"}[i%2]
		lines = append(lines, fmt.Sprintf("%.3f,%.3f,%s,%s,%.1f,%.3f", height, weight, coat, kind, 200_000+100*height, random.Float64()*10))
	}
	return lines
}

func writeFile(t *testing.T, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// pets is a tiny run on 100 such rows.
func pets(t *testing.T, changes ...Recipe) Recipe {
	return changed(Recipe{
		"data": writeFile(t, petRows(100, 1)...), "label": "kind", "layers": []int{8, 6}, "validation": 0.2,
		"pretrain.epochs": 3, "pretrain.batch": 16, "finetune.epochs": 4, "finetune.batch": 16,
	}, changes...)
}

// changed returns a copy with other values. nil removes a key.
func changed(r Recipe, changes ...Recipe) Recipe {
	r = maps.Clone(r)
	for _, change := range changes {
		maps.Copy(r, change)
	}
	maps.DeleteFunc(r, func(_ string, value any) bool { return value == nil })
	return r
}

func mustTrain(t *testing.T, r Recipe, options Options) *Result {
	t.Helper()
	result, err := Train(t.Context(), r, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func modelBytes(t *testing.T, r *Result) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model")
	if err := r.Model.Save(path); err != nil {
		t.Fatal(err)
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(saved)
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("want an error with %q, got %v", words, err)
	}
}
