package experiment

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/evaluate"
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
	r := newResult(m, part)
	r.DataHash = set.Hash()
	if err := r.measure(ctx, set); err != nil {
		return nil, err
	}
	if m.Schema.Task() != "" && set.Labelled().Len() == 0 {
		e.note("no row has a label that can be judged; the model's labels are in %q", m.Schema.Names(datasets.RoleClass, datasets.RoleTarget))
	}
	r.warnOfBaselines()
	if s.Likelihood != nil {
		estimate, err := evaluate.LogLikelihood(ctx, m.Generative(), set, *s.Likelihood)
		if err != nil {
			return nil, err
		}
		r.Figures["log_likelihood"], r.Figures["log_likelihood_stderr"], r.LikelihoodMethod = estimate.Value, estimate.StdError, estimate.Method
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
	switch {
	case set.Hash() == held.TestHash:
		return testPart, set, nil
	case e.Part == trainPart:
		return trainPart, set, nil
	}
	part, set = e.withoutSeenRows(set)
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

func (e evaluation) withoutSeenRows(set *datasets.Set) (part string, _ *datasets.Set) {
	seen, tooMany := seenTooOften(e.model, set)
	if !tooMany {
		if seen > 0 {
			e.note("%d rows equal a training row, no more than among the model's own test rows; they are kept", seen)
		}
		return testPart, set
	}
	var unseen []int
	row := datasets.NewMatrix(1, set.Width())
	for i := range set.Len() {
		if set.Read(row.Values, i); e.model.Seen(row) == 0 {
			unseen = append(unseen, i)
		}
	}
	switch {
	case len(unseen) == 0:
		e.note("the model was trained on all these rows, so the figures are not those of a test")
		return trainPart, set
	case set.Len()-len(unseen) < seen: // the model remembers only a sample of its rows
		e.note("the model was trained on about %d of these %d rows, so the figures are not those of a test", seen, set.Len())
		return mixedPart, set
	}
	e.note("the model was trained on %d of these rows, so only the other %d are judged", seen, len(unseen))
	return testPart, set.Subset(unseen)
}

// seenTooOften counts the rows that a model was trained on, and says whether chance explains them. Where
// features take few values, honest test rows repeat training rows too.
func seenTooOften(m *model.Model, rows datasets.Rows) (seen int, tooMany bool) {
	held, _ := splitOf(m) // a damaged record allows no repeats
	seen, expected := m.Seen(rows), held.Repeats*float64(rows.Len())
	return seen, seen == rows.Len() || float64(seen) > expected+3*math.Sqrt(expected*(1-held.Repeats))
}
