package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/sys/atomicwriter"

	"github.com/dbn/dbn/experiment"
)

// A sweep's folder holds these.
const (
	trialsFile   = "sweep.json" // the trials of the latest sweep to start; older ones keep their folders
	trialsFolder = "trials"
	stacksFolder = "stacks"
	slurmFolder  = "slurm"
)

// The folder of a trial or stack holds these, beside what package experiment puts there.
const (
	taskFile    = "task.toml" // the recipe, for another process to run
	failureFile = "failure.txt"
	trainedFile = "trained" // marks a finished stack
)

// Outcome is what has become of a trial. With neither a Result nor a Failure, it is missing.
type Outcome struct {
	Trial
	// Folder is the trial's own, within the sweep's.
	Folder string
	// Result has no Model; model.Load reads that from the folder.
	Result *experiment.Result
	// Failure says how the trial, or its stack, diverged.
	Failure string
}

// Outcomes returns the trials of the latest sweep to start in a folder: by setting, and within that by seed.
func Outcomes(dir string) ([]Outcome, error) {
	path := filepath.Join(dir, trialsFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds no sweep; give the --out folder of dbn sweep", dir)
	} else if err != nil {
		return nil, err
	}
	var trials []Trial
	if err := json.Unmarshal(text, &trials); err != nil || len(trials) == 0 {
		return nil, fmt.Errorf("%s is damaged; run the sweep again to restore it", path)
	}
	outcomes := make([]Outcome, len(trials))
	for i, trial := range trials {
		outcomes[i] = trial.outcome(dir)
	}
	return outcomes, nil
}

// outcome counts a damaged result, or one of other settings or data, as missing.
func (t Trial) outcome(dir string) Outcome {
	o := Outcome{Trial: t, Folder: t.task().folder}
	if result, err := experiment.ReadResult(filepath.Join(dir, o.Folder)); err == nil && result.ID() == t.ID {
		o.Result = result
	} else if o.Failure = t.task().failure(dir); o.Failure == "" && t.Stack != "" {
		o.Failure = t.stackTask().failure(dir)
	}
	return o
}

func (t task) failure(dir string) string {
	text, _ := os.ReadFile(t.path(dir, failureFile)) // with no record, the task is tried again
	return strings.TrimSpace(string(text))
}

// start makes the plan the one that a folder's report is about.
func (p *Plan) start(dir string) error {
	if dir == "" {
		return errors.New("a sweep needs a folder for its trials; give --out")
	}
	text, err := json.MarshalIndent(p.trials, "", "  ")
	if err != nil {
		return err
	}
	return write(filepath.Join(dir, trialsFile), string(text)+"\n")
}

// missing returns the trials that have neither finished nor failed.
func (p *Plan) missing(dir string) (trials []Trial) {
	for _, trial := range p.distinct {
		if o := trial.outcome(dir); o.Result == nil && o.Failure == "" {
			trials = append(trials, trial)
		}
	}
	return trials
}

func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomicwriter.WriteFile(path, []byte(text), 0o644); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
