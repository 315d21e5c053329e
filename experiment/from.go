package experiment

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/layers"
	"github.com/dbn/dbn/model"
)

// inherit loads the model that "from" names, and takes over its shape, scaling and split.
func (j *job) inherit() (err error) {
	if j.from, err = model.Load(j.recipe.text("from")); err != nil {
		return err
	}
	if j.from.Schema == nil {
		return errors.New("the model does not say how its data is encoded; save it with a Schema")
	}
	earlier, err := parseRecipe(j.from.Info.Recipe)
	if err != nil {
		return fmt.Errorf("the model's recipe: %w", err)
	}
	old, err := splitOf(j.from)
	if err != nil {
		return err
	}

	r := j.recipe.without("pretrain.", "layers", "hidden", "visible", "sigma", "scaling", "binarize", "use", "categorical")
	if unused := j.recipe.without(r.keys()...); len(unused) > 0 {
		j.note("not used, since the stack and its scaling are those of --from: %s", strings.Join(unused.keys(), ", "))
	}
	for _, key := range []string{"split_seed", "test_share"} {
		if r.has(key) && earlier.has(key) && r[key] != earlier[key] {
			return fmt.Errorf("%s is %v, but the stack's is %v, and test rows must be ones that it never saw; leave %[1]s out", key, r[key], earlier[key])
		}
	}
	for _, key := range []string{"data", "split_seed", "test_share", "validation"} {
		if earlier.has(key) {
			r.fill(Recipe{key: earlier[key]})
		}
	}
	if r["validation"] == earlier["validation"] {
		j.split.ValidationShare = old.ValidationShare
	}
	j.recipe, j.split.Blind = r, old.Blind
	return nil
}

// inheritedSchema keeps the encoding of the features. A stack that had no labels may be given some.
func inheritedSchema(old *datasets.Schema, train *datasets.Table, r Recipe) (*datasets.Schema, error) {
	if labels := old.Names(datasets.RoleClass, datasets.RoleTarget); len(labels) > 0 {
		otherColumn := func(name string) bool {
			return !slices.Contains(labels, name) && slices.ContainsFunc(old.Columns, func(c datasets.Column) bool { return c.Name == name })
		}
		if slices.ContainsFunc(r.texts("label"), otherColumn) || r.has("task") && r.text("task") != string(old.Task()) {
			return nil, fmt.Errorf("from: the model's task is to %s %q, which it keeps; leave out label and task", old.Task(), labels)
		}
		return old, nil
	}

	fresh, _, err := datasets.Fit(train, datasets.FitSettings{Categorical: old.Names(datasets.RoleCategory)})
	if err != nil {
		return nil, err
	}
	schema := *old
	schema.Columns, schema.Classes = slices.Clone(old.Columns), fresh.Classes
	for _, label := range fresh.Columns {
		if label.Role != datasets.RoleClass && label.Role != datasets.RoleTarget {
			continue
		}
		switch at := slices.IndexFunc(old.Columns, func(c datasets.Column) bool { return c.Name == label.Name }); {
		case at < 0:
			schema.Columns = append(schema.Columns, label)
		case old.Columns[at].Role == datasets.RoleIgnored:
			schema.Columns[at] = label
		default:
			return nil, fmt.Errorf("from: the stack takes %q as an input, so it cannot be the label; pre-train with --ignore %[1]q", label.Name)
		}
	}
	return &schema, schema.Validate()
}

// weightsHash tells one saved stack from another.
func weightsHash(stack layers.Stack) (hash string) {
	for _, rbm := range stack {
		hash = digest(hash, string(rbm.Weights.Raw), string(rbm.HiddenBias.Raw), string(rbm.VisibleBias.Raw))
	}
	return hash
}
