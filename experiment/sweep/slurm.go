package sweep

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The scripts never change. Paths reach them as arguments, and so are never read as shell code.

//go:embed task.sh
var taskScript string

const reportScript = "#!/bin/sh\nexec \"$1\" report \"$2\"\n"

// longestArray keeps the arguments of a script well within what a command line takes.
const longestArray = 10_000

var (
	arrayLimits   = regexp.MustCompile(`(?:MaxArraySize\s*=\s*|max_array_tasks=)(\d+)`)
	printedJobID  = regexp.MustCompile(`(?m)^(\d+)(;.*)?$`)
	ownedBySubmit = regexp.MustCompile(`^(-a.*|--(array|wrap)(=.*)?)$`)
)

// Submit hands what a folder lacks to Slurm, and returns the IDs of the jobs without waiting for them: arrays
// of stacks, then arrays of trials, then the report. Each job gets the options in sbatch. The nodes must see
// the folder, the data and options.Program at the same paths. If a job is refused, the others are cancelled.
func (p *Plan) Submit(ctx context.Context, dir string, sbatch []string, options Options) (jobs []string, err error) {
	s, err := newSubmission(ctx, dir, sbatch, options)
	if err != nil {
		return nil, err
	}
	if err := p.start(dir); err != nil {
		return nil, err
	}
	if err := s.submit(ctx, p.missing(dir)); err != nil {
		return nil, errors.Join(err, s.cancel(context.WithoutCancel(ctx)))
	}
	return s.jobs, nil
}

type submission struct {
	Options
	dir       string
	sbatch    []string
	arraySize int
	jobs      []string
}

func newSubmission(ctx context.Context, dir string, sbatch []string, options Options) (s *submission, err error) {
	if i := slices.IndexFunc(sbatch, ownedBySubmit.MatchString); i >= 0 {
		return nil, fmt.Errorf("the sweep makes its own arrays and scripts; leave out %s (--jobs limits the tasks that run at once)", sbatch[i])
	}
	s = &submission{Options: options, sbatch: sbatch, arraySize: longestArray}
	if s.Program, err = exec.LookPath(options.Program); err != nil {
		return nil, fmt.Errorf("the jobs need the dbn command as Options.Program: %w", err)
	}
	if s.Program, err = filepath.Abs(s.Program); err != nil {
		return nil, err
	}
	if s.dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if strings.Contains(filepath.ToSlash(s.dir), `\`) {
		return nil, fmt.Errorf("sbatch cannot log to a path with a backslash, as %s has; give another --out", s.dir)
	}

	config, err := s.ask(ctx, "scontrol", "show", "config")
	if err != nil {
		return nil, err
	}
	for _, match := range arrayLimits.FindAllStringSubmatch(config, -1) {
		if limit, err := strconv.Atoi(match[1]); err == nil {
			s.arraySize = min(s.arraySize, limit)
		}
	}
	if s.arraySize == 0 {
		return nil, errors.New("this cluster allows no job arrays; run the sweep with --jobs inside one job")
	}
	return s, nil
}

func (s *submission) submit(ctx context.Context, trials []Trial) error {
	if err := s.addArrays(ctx, "pretrain", untrainedStacks(s.dir, trials)); err != nil {
		return err
	}
	if err := s.addArrays(ctx, "finetune", trialTasks(trials)); err != nil {
		return err
	}
	return s.add(ctx, job{stage: "report", script: reportScript, log: "%j", after: s.jobs})
}

// addArrays submits one stage, to start when the earlier ones have ended.
func (s *submission) addArrays(ctx context.Context, stage string, tasks []task) error {
	after := s.jobs
	for chunk := range slices.Chunk(tasks, s.arraySize) {
		array := job{stage: stage, script: taskScript, log: "%A_%a", after: after, indices: fmt.Sprint("0-", len(chunk)-1)}
		if s.Jobs > 0 { // Slurm limits each array alone, so they take turns
			array.indices, array.after = fmt.Sprint(array.indices, "%", s.Jobs), s.jobs
		}
		for _, t := range chunk {
			if err := t.save(s.dir); err != nil {
				return err
			}
			array.folders = append(array.folders, t.folder)
		}
		if err := s.add(ctx, array); err != nil {
			return err
		}
	}
	return nil
}

// job is one call of sbatch.
type job struct {
	stage, script string
	log           string // the pattern that tells its logs apart
	after         []string
	indices       string // of an array, which has a folder for each
	folders       []string
}

func (s *submission) add(ctx context.Context, j job) error {
	script := filepath.Join(s.dir, slurmFolder, j.stage+".sh")
	if err := write(script, j.script); err != nil {
		return err
	}
	log := filepath.Join(strings.ReplaceAll(s.dir, "%", "%%"), slurmFolder, j.stage+"-"+j.log+".log")
	// The last of two like options wins: the user's override these, but not those that order the jobs.
	defaults := []string{"--job-name=dbn-" + j.stage, "--output=" + log, "--open-mode=append", "--requeue"}
	fixed := []string{"--parsable"}
	if j.indices != "" {
		fixed = append(fixed, "--array="+j.indices)
	}
	if len(j.after) > 0 { // afterok would leave the job pending for ever after one fault
		fixed = append(fixed, "--dependency=afterany:"+strings.Join(j.after, ":"))
	}

	answer, err := s.ask(ctx, "sbatch", slices.Concat(defaults, s.sbatch, fixed, []string{script, s.Program, s.dir}, j.folders)...)
	if err != nil {
		return err
	}
	match := printedJobID.FindStringSubmatch(answer)
	if match == nil {
		return fmt.Errorf("sbatch printed %q, and no job ID; check the options after --", answer)
	}
	s.jobs = append(s.jobs, match[1])
	s.note(strings.TrimSpace(fmt.Sprintf("submitted job %s: %s %s", match[1], j.stage, j.indices)))
	return nil
}

func (s *submission) cancel(ctx context.Context) error {
	if len(s.jobs) == 0 {
		return nil
	}
	s.note("cancelling " + strings.Join(s.jobs, " "))
	_, err := s.ask(ctx, "scancel", s.jobs...)
	return err
}

// ask runs one of Slurm's commands, and returns what it prints.
func (s *submission) ask(ctx context.Context, program string, arguments ...string) (string, error) {
	output, err := s.command(ctx, program, arguments...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s ended with %w: %s", program, err, strings.TrimSpace(string(exit.Stderr)))
	} else if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%w; submit from a machine that has Slurm's commands", err)
	}
	return strings.TrimSpace(string(output)), err
}
