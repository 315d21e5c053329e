package experiment

import (
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/dbn/dbn/evaluate"
	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/train"
)

// Result is a model and what was measured of it. As JSON, it is a run's result.json.
type Result struct {
	Model *model.Model `json:"-"`
	// Figures are by the names in docs/metrics.md, such as "test_error". In JSON each is a key of the result.
	Figures map[string]float64 `json:"-"`
	// Part names the rows that were judged, and starts the names of their figures. It is "test" only for rows
	// that the model did not learn from; otherwise it is "train", or "mixed".
	Part             string                   `json:"part"`
	Classification   *evaluate.Classification `json:"classification,omitempty"`
	Regression       *evaluate.Regression     `json:"regression,omitempty"`
	LikelihoodMethod string                   `json:"likelihood_method,omitempty"`
	// Warnings say that the net has learned nothing, and what to try.
	Warnings []string `json:"warnings,omitempty"`

	Recipe    string `json:"recipe"` // as in the model's Info
	Seed      uint64 `json:"seed"`
	DataHash  string `json:"data_hash"`
	Version   string `json:"version"`
	Processor string `json:"processor"`

	// Train alone gives these: the time since the run last started, and each phase's figures by epoch.
	Seconds float64                    `json:"seconds,omitempty"`
	History map[string][]train.Figures `json:"history,omitempty"`
}

func newResult(m *model.Model, part string) *Result {
	return &Result{
		Model: m, Figures: map[string]float64{}, Part: part, Recipe: m.Info.Recipe, Seed: m.Info.Seed,
		Version: version(), Processor: strings.TrimSpace(cpuid.CPU.BrandName + " " + runtime.GOARCH),
	}
}

// version is that of this module, whether it is the program or one of its libraries.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == "github.com/dbn/dbn" {
				return module.Version
			}
		}
	}
	return "unknown"
}

// plainResult has no methods, and so the usual JSON form.
type plainResult Result

// MarshalJSON puts the figures beside the other fields.
func (r Result) MarshalJSON() ([]byte, error) {
	fields, err := json.Marshal(plainResult(r))
	if err != nil || len(r.Figures) == 0 {
		return fields, err
	}
	figures, err := json.Marshal(r.Figures)
	if err != nil {
		return nil, err
	}
	return slices.Concat(figures[:len(figures)-1], []byte(","), fields[1:]), nil
}

// UnmarshalJSON reads what MarshalJSON wrote. Model stays as it is.
func (r *Result) UnmarshalJSON(text []byte) error {
	var fields map[string]any
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	r.Figures = map[string]float64{}
	for name, value := range fields {
		if figure, ok := value.(float64); ok && name != "seed" && name != "seconds" {
			r.Figures[name] = figure
		}
	}
	return json.Unmarshal(text, (*plainResult)(r))
}

// String gives the tables, the figures and any warnings.
func (r *Result) String() string {
	lines := []string{}
	if table := r.table(); table != "" {
		lines = append(lines, table, "")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Figures)) {
		lines = append(lines, fmt.Sprintf("%-32s %s", strings.ReplaceAll(name, "_", " "), r.show(name)))
	}
	for _, warning := range r.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	return strings.Join(lines, "\n")
}

func (r *Result) table() string {
	switch {
	case r.Classification != nil:
		return r.Classification.String()
	case r.Regression != nil && len(r.Regression.Targets) > 1:
		return r.Regression.String()
	}
	return ""
}

func (r *Result) show(name string) string {
	switch value := r.Figures[name]; {
	case strings.HasSuffix(name, "_rows"):
		return fmt.Sprintf("%.0f", value)
	case strings.HasSuffix(name, "log_likelihood"):
		return fmt.Sprintf("%.2f nats a row (%s)", value, r.LikelihoodMethod)
	case strings.HasSuffix(name, "_accuracy"), strings.HasSuffix(name, "_error") && !strings.Contains(name, "reconstruction"):
		return fmt.Sprintf("%.2f%%", 100*value)
	default:
		return fmt.Sprintf("%.5g", value)
	}
}
