package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dbn/dbn/experiment"
)

// mostTrials catches a grid that has grown by mistake, before it fills the memory.
const mostTrials = 100_000

// Choice is the value that a setting gives to one key of the grid.
type Choice struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Setting is one point of the grid, in the order of its keys.
type Setting []Choice

// String gives the choices as KEY=VALUE.
func (s Setting) String() string {
	if len(s) == 0 {
		return "the recipe"
	}
	words := make([]string, len(s))
	for i, choice := range s {
		words[i] = choice.Key + "=" + choice.Value
	}
	return strings.Join(words, " ")
}

// Trial is one setting with one seed.
type Trial struct {
	Setting Setting `json:"setting"`
	Seed    int     `json:"seed"`
	// ID is a hash of the resolved settings and the data, and Stack of those that pre-training depends on.
	// Stack is "" if there is nothing to pre-train.
	ID    string `json:"id"`
	Stack string `json:"stack,omitempty"`

	recipe experiment.Recipe
}

// String names the trial by its setting and seed.
func (t Trial) String() string { return fmt.Sprintf("%v, seed %d", t.Setting, t.Seed) }

// Plan is the trials of a sweep, all checked against their data.
type Plan struct {
	trials   []Trial
	distinct []Trial // settings that resolve alike are trained once
}

// Count is the number of trials to train.
func (p *Plan) Count() int { return len(p.distinct) }

// String counts the trials and their stacks.
func (p *Plan) String() string {
	return fmt.Sprintf("trials: %d; stacks to pre-train: %d", p.Count(), len(stackTasks(p.distinct)))
}

// Check reads the data, and checks every trial. It trains nothing. Of the options it uses Cache and Note.
func (s Sweep) Check(ctx context.Context, options Options) (*Plan, error) {
	trials, err := s.trials()
	if err != nil {
		return nil, err
	}
	recipes := map[string]experiment.Recipe{}
	for _, trial := range trials {
		if slices.Contains([]any{trial.recipe["data"], trial.recipe["test"]}, "-") {
			return nil, errors.New("each trial reads the data, so it cannot come from standard input; save it to a file")
		}
		recipes[trial.String()] = trial.recipe
	}
	plans, err := experiment.PlanAll(ctx, recipes, experiment.Options{Cache: options.Cache, Note: once(options.note)})
	if err != nil {
		return nil, err
	}

	p, first := &Plan{}, map[string]Trial{}
	for _, trial := range trials {
		plan := plans[trial.String()]
		trial.ID, trial.Stack, trial.recipe = plan.ID, plan.Stack, plan.Recipe
		p.trials = append(p.trials, trial)
		if twin, ok := first[trial.ID]; ok {
			options.note(fmt.Sprintf("%v is the same run as %v, and shares its result", trial, twin))
		} else {
			first[trial.ID], p.distinct = trial, append(p.distinct, trial)
		}
	}
	return p, nil
}

// once passes on each text only the first time.
func once(note func(string)) func(string) {
	said := map[string]bool{}
	return func(text string) {
		if !said[text] {
			said[text] = true
			note(text)
		}
	}
}

// trials crosses the keys of the grid, in alphabetical order, and then the seeds. The last varies fastest.
func (s Sweep) trials() ([]Trial, error) {
	base, err := checked(s.Recipe)
	if err != nil {
		return nil, err
	}
	seeds, err := s.seeds(base)
	if err != nil {
		return nil, err
	}
	if err := s.overlap(); err != nil {
		return nil, fmt.Errorf("grid: %w", err)
	}
	settings := []Trial{{recipe: base}}
	for _, key := range slices.Sorted(maps.Keys(s.Grid)) {
		if len(settings)*len(s.Grid[key])*len(seeds) > mostTrials {
			return nil, fmt.Errorf("the grid and seeds make over %d trials; try fewer values", mostTrials)
		}
		if settings, err = cross(settings, key, s.Grid[key]); err != nil {
			return nil, fmt.Errorf("grid: %w", err)
		}
	}

	var trials []Trial
	for _, trial := range settings {
		for _, seed := range seeds {
			trial.Seed, trial.recipe = seed, maps.Clone(trial.recipe)
			trial.recipe["seed"] = seed
			trials = append(trials, trial)
		}
	}
	return trials, nil
}

func (s Sweep) seeds(base experiment.Recipe) ([]int, error) {
	for i, seed := range s.Seeds {
		if slices.Contains(s.Seeds[:i], seed) {
			return nil, fmt.Errorf("seeds has %d twice, which would count one run as two; remove one", seed)
		}
	}
	if len(s.Seeds) > 0 {
		return s.Seeds, nil
	}
	if seed, ok := base["seed"].(int); ok {
		return []int{seed}, nil
	}
	return []int{1}, nil
}
