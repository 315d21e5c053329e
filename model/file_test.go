package model

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gorgonia.org/tensor"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/internal/tensorfile"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/layers"
)

const version1 = "testdata/version1.safetensors"

// Neither the file nor these numbers may ever change.
func TestFormatVersion1(t *testing.T) {
	m := must(Load(version1))
	record := map[string]any{"size": 12.5, "weight": nil, "colour": "red"}
	row := datasets.Matrix{Values: must(m.Schema.EncodeRecord(record)), Columns: 4}
	if got := must(m.PredictRecord(record)); got.Class != "=1+1" || m.Info.Seed != 7 || m.Seen(row) != 1 {
		t.Errorf("got %v, seed %d and %d seen rows", got, m.Info.Seed, m.Seen(row))
	}
	wantClose(t, must(m.Predict(row)).Values, []float32{0.28932554, 0.71067446})
	wantClose(t, must(m.Score(row)).Values, []float32{-0.8804517, 30.1})
	wantClose(t, must(m.Reconstruct(row)).Values, []float32{-0.012662033, -0.041182224, 0.51774895, 0.48225108})
	wantClose(t, must(m.Tuned.Predict(row)).Values, []float32{0.5039245, 0.49607548})
}

func randomModel(r *rand.Rand) *Model {
	types := []layers.Units{
		layers.Bernoulli(), layers.Gaussian(0.5), layers.LearnedGaussian(), layers.Linear(), layers.Rectified(), layers.Softmax(), layers.Stepped(),
	}
	layer := func() (l layers.Layer) {
		for range 1 + r.IntN(2) {
			l = append(l, types[r.IntN(len(types))].Of(1+r.IntN(3))...)
		}
		return l
	}
	m, below := &Model{}, layer()
	for range 1 + r.IntN(3) {
		m.Stack = append(m.Stack, must(layers.NewRBM(below, layer(), 0.3, r.Uint64())))
		below = m.Stack.Top().Hidden
	}
	switch r.IntN(4) {
	case 0:
		m = headed(m.Stack, layers.Softmax().Of(2+r.IntN(3)))
	case 1:
		m.Net = must(finetune.Unroll(m.Stack))
	case 2:
		m.Tuned = m.Stack.Clone()
		m.Tuned[0].Generative = tensors.Transposed(m.Tuned[0].Weights)
	}
	dtype := []tensor.Dtype{tensor.Float32, tensor.Float64}[r.IntN(2)]
	for _, slot := range m.slots() {
		*slot = tensors.Convert(*slot, dtype)
	}
	m.Info = Info{Recipe: "label = \"<é>\"\n", Seed: r.Uint64(), Metrics: map[string]float64{"error": r.Float64()}, Split: json.RawMessage(`{"share":0.2}`)}
	return m
}

func TestRandomModelsSurviveSavingAndLoading(t *testing.T) {
	for seed := range uint64(25) {
		m := randomModel(rand.New(rand.NewPCG(seed, 0)))
		rows := datasets.NewMatrix(2, m.width())
		rows.Values[0] = 1
		first := saved(t, m)
		loaded := must(Load(filepath.Dir(first)))
		if !bytes.Equal(must(os.ReadFile(first)), must(os.ReadFile(saved(t, loaded)))) {
			t.Errorf("seed %d: saving again gave other bytes", seed)
		}
		if loaded.String() != m.String() || !reflect.DeepEqual(loaded.Info, m.Info) {
			t.Errorf("seed %d: %v with %v came back as %v with %v", seed, m, m.Info, loaded, loaded.Info)
		}
		if !slices.Equal(must(loaded.Reconstruct(rows)).Values, must(m.Reconstruct(rows)).Values) {
			t.Errorf("seed %d: the loaded model gives other answers", seed)
		}
	}
}

func TestNaNIsNeverSaved(t *testing.T) {
	m := barsClassifier()
	m.Info.Metrics = map[string]float64{"auc": math.NaN(), "error": 0.5}
	path := saved(t, m)
	m.Net[1].Weights.Float32s()[3] = float32(math.NaN())
	wantError(t, m.Save(path), "net.1.weights holds a NaN")
	if metrics := must(Load(path)).Info.Metrics; len(metrics) != 1 {
		t.Errorf("the earlier file has metrics %v", metrics)
	}
}

func TestCustomUnits(t *testing.T) {
	mine := layers.Gaussian(2)
	mine.Name = "mine"
	path := saved(t, &Model{Stack: layers.Stack{must(layers.NewRBM(mine.Of(2), binary(2), 1, 0))}})
	_, err := Load(path)
	wantError(t, err, `no unit type is called "mine"`)
	wantClose(t, must(Load(path, mine)).Stack[0].Visible[0].Own[0].Float32s(), []float32{math.Ln2, math.Ln2})
}

// These files pass their checksums.
func TestUnsoundFilesAreRefused(t *testing.T) {
	type named = map[string]*tensor.Dense
	replace := func(key, old, text string) func(named, map[string]string) {
		return func(_ named, metadata map[string]string) {
			metadata[key] = strings.Replace(metadata[key], old, text, 1)
		}
	}
	for want, spoil := range map[string]func(named, map[string]string){
		"version 2 is newer":       replace("format_version", "1", "2"),
		"not a dbn model":          replace("format", "dbn", "pt"),
		"1000000000 finite":        replace("architecture", `"width":2`, `"width":1000000000`),
		"passes the limit":         replace("architecture", `"width":2`, `"width":9000000000000000000`),
		"layers pass the limit":    replace("architecture", `"net":[`, `"net":[`+strings.Repeat("{},", maxLayers)),
		"architecture is corrupt":  replace("architecture", "{", "["),
		"schema is corrupt":        replace("schema", `"role":"number"`, `"role":"other"`),
		"but its schema names 3":   replace("schema", `"classes":[`, `"classes":["more",`),
		"the bias must be":         func(n named, _ map[string]string) { delete(n, "net.0.bias") },
		"does not belong":          func(n named, _ map[string]string) { n["extra"] = n["net.0.bias"] },
		"net.0.bias holds a NaN":   func(n named, _ map[string]string) { n["net.0.bias"].Float32s()[0] = float32(math.Inf(1)) },
		"the weights must be a co": func(n named, _ map[string]string) { n["net.0.weights"] = n[fingerprintsTensor] },
	} {
		contents, metadata, err := tensorfile.Read(version1)
		check(t, err)
		spoil(contents, metadata)
		path := filepath.Join(t.TempDir(), FileName)
		check(t, tensorfile.Write(path, contents, metadata))
		_, err = Load(path)
		wantError(t, err, want)
	}
	_, err := Load(t.TempDir())
	wantError(t, err, "the folder of a finished run")
}

// FuzzDecode starts behind the checksum, which no mutation of a whole file would pass.
func FuzzDecode(f *testing.F) {
	contents, metadata, err := tensorfile.Read(version1)
	check(f, err)
	f.Add(metadata["architecture"], metadata["schema"])
	f.Add(metadata["architecture"], "")
	f.Fuzz(func(t *testing.T, architecture, schema string) {
		m, err := decode(contents, map[string]string{"architecture": architecture, "schema": schema}, nil)
		if err != nil {
			return
		}
		if _, err := m.Transform(datasets.NewMatrix(1, m.SchemaOrDefault().Width()), 0); err != nil {
			t.Errorf("a model loaded, but does not run: %v", err)
		}
	})
}
