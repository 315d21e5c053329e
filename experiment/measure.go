package experiment

import (
	"context"
	"fmt"
	"strings"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/evaluate"
	"github.com/dbn/dbn/model"
)

// The parts of the data, as they start the names of figures.
const (
	trainPart      = "train"
	validationPart = "validation"
	testPart       = "test"
	mixedPart      = "mixed"
)

// judged returns the rows that a run's result is about.
func (d *data) judged() (part string, set *datasets.Set) {
	if d.test == nil {
		return trainPart, d.train
	}
	return d.part, d.test
}

// measure judges a newly trained model.
func (j *job) measure(ctx context.Context, m *model.Model) (*Result, error) {
	part, set := j.judged()
	r, identity := newResult(m, part), j.identity()
	r.Recipe, r.DataHash, r.Seed = identity.Recipe, identity.DataHash, j.recipe.seed()
	if err := j.judge(ctx, r, set); err != nil {
		return nil, err
	}
	r.Figures["train_rows"] = float64(j.train.Len())
	if j.recipe.has("labels") {
		r.Figures["labelled_train_rows"] = float64(j.train.Labelled().Len())
	}
	if j.validation != nil {
		held := newResult(m, validationPart)
		if err := j.judge(ctx, held, j.validation); err != nil {
			return nil, err
		}
		for _, name := range []string{"validation_rows", "validation_error", "validation_log_loss", "validation_rmse", "reconstruction_error", "log_likelihood"} {
			if figure, ok := held.Figures[name]; ok {
				r.Figures["validation_"+strings.TrimPrefix(name, "validation_")] = figure
			}
		}
	}
	if j.from != nil && j.test != nil {
		held, _ := splitOf(j.from) // it was read when the stack was inherited
		if _, tooMany := (memory{model: j.from, repeats: held.Repeats}).seenTooOften(j.test); tooMany {
			r.warn("the stack of --from was trained on some of the test rows, so the figures may flatter it")
		}
	}
	r.warnOfBaselines()
	return r, r.warnOfIdleUnits(j.train, j.recipe)
}

// judge adds the figures that the recipe asks for.
func (j *job) judge(ctx context.Context, r *Result, set *datasets.Set) error {
	if err := r.measure(ctx, set); err != nil || !j.recipe.flag("likelihood") {
		return err
	}
	return r.measureLikelihood(ctx, set, evaluate.LikelihoodSettings{Seed: j.recipe.seed()})
}

func (r *Result) measureLikelihood(ctx context.Context, set *datasets.Set, s evaluate.LikelihoodSettings) error {
	estimate, err := evaluate.LogLikelihood(ctx, r.Model.Generative(), set, s)
	r.Figures["log_likelihood"], r.Figures["log_likelihood_stderr"], r.LikelihoodMethod = estimate.Value, estimate.StdError, estimate.Method
	return err
}

// measure adds the figures of the model on some rows.
func (r *Result) measure(ctx context.Context, set *datasets.Set) error {
	rebuilt, err := evaluate.Reconstruct(ctx, r.Model.Reconstruct, set)
	if err != nil {
		return err
	}
	r.Figures["reconstruction_error"], r.Figures["baseline_reconstruction_error"] = rebuilt.Error, rebuilt.Baseline
	r.add("rows", float64(set.Len()))

	kind, labelled := r.Model.Kind(), set.Labelled()
	if kind != model.Classifier && kind != model.Regressor || labelled.Len() == 0 {
		return nil
	}
	predictions, err := r.Model.Predict(labelled)
	if err != nil {
		return err
	}
	if kind == model.Classifier {
		return r.measureClasses(predictions, labelled)
	}
	return r.measureTargets(predictions, labelled)
}

func (r *Result) add(name string, figure float64) { r.Figures[r.Part+"_"+name] = figure }

func (r *Result) measureClasses(probabilities datasets.Matrix, set *datasets.Set) (err error) {
	if r.Classification, err = evaluate.Classify(probabilities, set); err != nil {
		return fmt.Errorf("%s rows: %w", r.Part, err)
	}
	c := r.Classification
	r.Figures["baseline_error"] = c.BaselineError
	r.add("error", c.Error)
	r.add("balanced_accuracy", c.BalancedAccuracy)
	r.add("log_loss", c.LogLoss)
	if c.Ranking != nil {
		r.Figures["baseline_average_precision"] = c.Ranking.Prevalence
		r.add("roc_auc", c.Ranking.ROCAUC)
		r.add("average_precision", c.Ranking.AveragePrecision)
	}
	return nil
}

func (r *Result) measureTargets(predictions datasets.Matrix, set *datasets.Set) error {
	targets, err := set.Schema.UnscaleTargets(set.Targets)
	if err != nil {
		return err
	}
	if r.Regression, err = evaluate.Regress(predictions, targets, set.Schema.Names(datasets.RoleTarget)); err != nil {
		return fmt.Errorf("%s rows: %w", r.Part, err)
	}
	overall := r.Regression.Overall
	r.Figures["baseline_rmse"] = overall.BaselineRMSE
	r.add("rmse", overall.RMSE)
	r.add("mae", overall.MAE)
	r.add("r2", overall.R2)
	return nil
}
