package experiment

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/dbn/dbn/datasets"
)

//go:embed recipes/*.toml
var builtIn embed.FS

// Recipe is the settings of a run, by their dotted keys:
//
//	Recipe{"data": "mine.csv", "label": "y", "layers": []int{64, 64}, "pretrain.epochs": 5}
//
// A key that is left out, or is "auto", is chosen from the data; 0 means zero. docs/recipes.md lists the keys.
type Recipe map[string]any

// BuiltInRecipes returns the names of the recipes that ReadRecipe finds without a file.
func BuiltInRecipes() (names []string) {
	files, _ := fs.Glob(builtIn, "recipes/*.toml") // fails only on a bad pattern
	for _, file := range files {
		names = append(names, strings.TrimSuffix(path.Base(file), ".toml"))
	}
	return names
}

// ReadRecipe returns the built-in recipe with a name, or else reads a TOML file.
func ReadRecipe(name string) (Recipe, error) {
	text, err := builtIn.ReadFile("recipes/" + name + ".toml")
	if err != nil {
		text, err = os.ReadFile(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the recipe %q is neither a file nor one of %s", name, strings.Join(BuiltInRecipes(), ", "))
	} else if err != nil {
		return nil, err
	}
	recipe, err := parseRecipe(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return recipe, nil
}

func parseRecipe(text string) (Recipe, error) {
	var tables Recipe
	err := toml.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &tables)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("line %d: %w (a recipe is TOML; data goes after --data)", line, err)
	} else if err != nil {
		return nil, err
	}
	return tables.checked()
}

// Set changes one key, given as KEY=VALUE. The value is TOML, and a bare word is a string.
func (r Recipe) Set(assignment string) error {
	key, text, ok := strings.Cut(assignment, "=")
	if !ok {
		return fmt.Errorf("%q is not of the form KEY=VALUE", assignment)
	}
	key, text = strings.TrimSpace(key), strings.TrimSpace(text)
	var parsed struct{ Value any }
	if toml.Unmarshal([]byte("Value = "+text), &parsed) != nil {
		return r.put(key, text)
	}
	err := r.put(key, parsed.Value)
	if err != nil && !strings.ContainsAny(text, `["'`) && r.put(key, text) == nil { // a name such as 2024
		return nil
	}
	return err
}

// put checks a value, or a table of them, and stores it as the one Go type that its key has.
func (r Recipe) put(key string, value any) error {
	if table, ok := value.(map[string]any); ok {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if err := r.put(key+"."+name, table[name]); err != nil {
				return err
			}
		}
		return nil
	}
	kind, err := kindOf(key)
	if err != nil {
		return err
	}
	switch converted, ok := kind.convert(value); {
	case ok:
		r[key] = converted
	case value == "auto":
		delete(r, key)
	default:
		return fmt.Errorf("%s is %s; it must be %s", key, spell(value), kind.words)
	}
	return nil
}

// checked returns a copy in which every key is known, and every value is in range.
func (r Recipe) checked() (Recipe, error) {
	checked := Recipe{}
	for _, key := range r.keys() {
		if err := checked.put(key, r[key]); err != nil {
			return nil, err
		}
	}
	return checked, nil
}

// String returns the recipe as TOML.
func (r Recipe) String() string {
	tables := map[string]string{}
	for _, key := range r.keys() {
		dot := strings.LastIndex(key, ".")
		tables[key[:max(dot, 0)]] += fmt.Sprintf("%s = %s\n", key[dot+1:], spell(r[key]))
	}
	text := tables[""]
	delete(tables, "")
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		text += fmt.Sprintf("\n[%s]\n%s", name, tables[name])
	}
	return text
}

// spell writes a value as TOML.
func spell(value any) string {
	var line strings.Builder
	if err := toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]any{"v": value}); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(strings.TrimPrefix(line.String(), "v = "))
}

func (r Recipe) keys() []string { return slices.Sorted(maps.Keys(r)) }

func (r Recipe) has(key string) bool { return r[key] != nil }

// without returns a copy that lacks some keys. One that ends in a dot stands for a whole table.
func (r Recipe) without(keys ...string) Recipe {
	rest := maps.Clone(r)
	maps.DeleteFunc(rest, func(key string, _ any) bool {
		return slices.ContainsFunc(keys, func(unwanted string) bool {
			return key == unwanted || strings.HasSuffix(unwanted, ".") && strings.HasPrefix(key, unwanted)
		})
	})
	return rest
}

// portable leaves out the keys that say where files are and when they are written, but not what is learned.
func (r Recipe) portable() Recipe {
	local := []string{"test", "from", "checkpoint_seconds"}
	if !slices.Contains(datasets.BuiltIn(), r.text("data")) {
		local = append(local, "data")
	}
	return r.without(local...)
}

// fill sets the keys that have no value yet.
func (r Recipe) fill(defaults Recipe) {
	for key, value := range defaults {
		if !r.has(key) {
			r[key] = value
		}
	}
}

// These read a checked recipe. A key that is not set gives the zero value.

func (r Recipe) text(key string) string       { return valueAs[string](r[key]) }
func (r Recipe) flag(key string) bool         { return valueAs[bool](r[key]) }
func (r Recipe) whole(key string) int         { return valueAs[int](r[key]) }
func (r Recipe) number(key string) float64    { return valueAs[float64](r[key]) }
func (r Recipe) texts(key string) []string    { return valueAs[[]string](r[key]) }
func (r Recipe) wholes(key string) []int      { return valueAs[[]int](r[key]) }
func (r Recipe) numbers(key string) []float64 { return valueAs[[]float64](r[key]) }

func valueAs[T any](value any) T {
	typed, _ := value.(T)
	return typed
}
