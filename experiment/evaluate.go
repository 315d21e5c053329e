package experiment

import (
	"context"
	"errors"
	"fmt"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/evaluate"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/model"
)

// EvaluateSettings says how to judge a saved model. The zero value works.
type EvaluateSettings struct {
	// Open says how to read the source. Its Schema is taken from the model.
	Open datasets.OpenSettings
	// Part is "train" or "test". The default is the test part, if there is one.
	Part string
	// Likelihood, if set, adds the log-likelihood of the rows under the generative stack.
	Likelihood *evaluate.LikelihoodSettings
	// Note hears which rows are judged, and of anything unusual in them.
	Note func(text string)
}

// Evaluate measures a model on a source, and never passes training rows off as test rows. Given the source
// that the model was trained on, it finds the rows that were held out. From any other, it leaves out the rows
// that the model learned from; if it cannot, the result's Part says so.
func Evaluate(ctx context.Context, m *model.Model, source string, s EvaluateSettings) (*Result, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	if m.Schema == nil {
		return nil, errors.New("the model has no Schema by which to read a source")
	}
	if s.Part != "" && s.Part != trainPart && s.Part != testPart {
		return nil, fmt.Errorf(`--part is %q; it must be "train" or "test"`, s.Part)
	}
	e := evaluation{s, m}
	part, set, err := e.rows(ctx, source)
	if err != nil {
		return nil, err
	}
	if err := e.checkLabels(set); err != nil {
		return nil, err
	}
	r := newResult(m, part)
	r.DataHash = set.Hash()
	if err := r.measure(ctx, set); err != nil {
		return nil, err
	}
	r.warnOfBaselines()
	if s.Likelihood != nil {
		if err := e.addLikelihood(ctx, r, set); err != nil {
			return nil, err
		}
	}
	return r, nil
}

type evaluation struct {
	EvaluateSettings
	model *model.Model
}

func (e evaluation) note(format string, values ...any) {
	if e.Note != nil {
		e.Note(fmt.Sprintf(format, values...))
	}
}

// checkLabels lets rows come without their label's column, but not with one that is of no use.
func (e evaluation) checkLabels(set *datasets.Set) error {
	schema := e.model.Schema
	switch {
	case schema.Task() == "" || set.Labelled().Len() > 0:
	case e.model.Kind() == model.Classifier && set.Labels != nil:
		return fmt.Errorf("no row's label is one of the model's classes, such as %q; spell them as in training, or name their column with --label", schema.Classes[0])
	default:
		e.note("no row has a label that can be judged; the model's labels are in %q", schema.Names(datasets.RoleClass, datasets.RoleTarget))
	}
	return nil
}

func (e evaluation) addLikelihood(ctx context.Context, r *Result, set *datasets.Set) error {
	e.note("measuring the likelihood, which can take minutes for a large net; fewer --runs and --steps are quicker, but rougher")
	err := r.measureLikelihood(ctx, set, *e.Likelihood)
	if first := e.model.Stack[0]; err == nil && !first.Inputs().Has(func(u layers.Units) bool { return !u.Binary() }) {
		r.Figures["pseudo_likelihood"], err = evaluate.PseudoLikelihood(ctx, first, set, e.Likelihood.Seed)
	}
	return err
}

// rows returns the rows to judge, and what they are to the model.
func (e evaluation) rows(ctx context.Context, source string) (part string, set *datasets.Set, err error) {
	held, err := splitOf(e.model)
	if err != nil {
		return "", nil, err
	}
	e.Open.Schema = e.model.Schema
	table, test, err := datasets.Open(ctx, source, e.Open)
	if err != nil {
		return "", nil, err
	}
	if test == nil {
		table, test = e.splitAgain(table, held)
	}
	switch {
	case test == nil && e.Part == testPart:
		return "", nil, fmt.Errorf("%s has no test part: leave out --part", source)
	case test != nil && e.Part != trainPart:
		table = test
	}

	set, notes, err := e.model.Schema.Encode(table)
	if err != nil {
		return "", nil, err
	}
	for _, text := range notes {
		e.note("%s", text)
	}
	remembered := memory{e.model, held.Repeats, e.note}
	switch {
	case set.Hash() == held.TestHash:
		remembered.tellRepeats(set)
		return testPart, set, nil
	case e.Part == trainPart:
		return trainPart, set, nil
	}
	part, set = remembered.withoutSeenRows(set)
	return part, set, nil
}

// splitAgain divides the table as training did, if it is the one that the model was trained on.
func (e evaluation) splitAgain(table *datasets.Table, held split) (rest, test *datasets.Table) {
	if table.Len() != held.SourceRows {
		return table, nil
	}
	if rest, test = held.apply(table, held.TestShare); test == nil {
		return table, nil
	}
	if set, _, err := e.model.Schema.Encode(test); err != nil || set.Hash() != held.TestHash {
		return table, nil
	}
	if e.Part != trainPart {
		e.note("the model was trained on this data, so only its %d held-out rows are judged (--part train judges the others)", test.Len())
	}
	return rest, test
}
