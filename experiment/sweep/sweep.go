// Package sweep trains a recipe over a grid of settings and seeds, on one machine or a Slurm cluster.
//
// A [Sweep] says what to train. [Sweep.Check] turns it into a [Plan], which runs in a folder, and does only
// what that folder lacks. Package report sums the folder up. See docs/sweeps.md.
package sweep

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/dbn/dbn/experiment"
)

// Sweep is a recipe, and the settings and seeds to train it with.
type Sweep struct {
	Recipe experiment.Recipe
	// Seeds are tried with every setting. The default is the recipe's one seed.
	Seeds []int
	// Grid holds the values to try for some keys of the recipe. Every combination is a setting.
	// A value may be a map with a "name" and any keys of the recipe, which then move together.
	Grid map[string][]any
}

// Read reads a sweep file.
func Read(path string) (Sweep, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Sweep{}, err
	}
	s, err := parse(string(text))
	if err != nil {
		return Sweep{}, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func parse(text string) (s Sweep, err error) {
	var file map[string]any
	err = toml.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &file)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return s, fmt.Errorf("line %d: %w", line, err)
	} else if err != nil {
		return s, err
	}

	if s.Recipe, err = parseRecipe(file["recipe"]); err != nil {
		return s, err
	}
	delete(file, "recipe")
	for _, key := range slices.Sorted(maps.Keys(file)) {
		switch key {
		case "seeds":
			s.Seeds, err = parseSeeds(file[key])
		case "grid":
			s.Grid, err = parseGrid(file[key])
		default:
			err = set(s.Recipe, key, file[key])
		}
		if err != nil {
			return s, err
		}
	}
	if file["seed"] != nil && file["seeds"] != nil {
		return s, errors.New("seed and seeds are both set; keep only seeds")
	}
	return s, nil
}

func parseRecipe(value any) (experiment.Recipe, error) {
	switch value := value.(type) {
	case nil:
		return experiment.Recipe{}, nil
	case string:
		return experiment.ReadRecipe(value)
	case map[string]any:
		return checked(value)
	}
	return nil, fmt.Errorf("recipe is %s; it must be a table, or the name of a recipe", spell(value))
}

func parseSeeds(value any) (seeds []int, err error) {
	list, _ := value.([]any)
	for _, item := range list {
		if seed, ok := item.(int64); ok {
			seeds = append(seeds, int(seed))
		}
	}
	if len(seeds) == 0 || len(seeds) < len(list) {
		return nil, fmt.Errorf("seeds is %s; it must be a list of whole numbers, such as [1, 2, 3]", spell(value))
	}
	return seeds, nil
}

// parseGrid takes a key the same way whether it is quoted, dotted or in a table of its own.
func parseGrid(value any) (map[string][]any, error) {
	table, ok := value.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("grid is %s; it must be a table of lists", spell(value))
	}
	grid := map[string][]any{}
	return grid, flatten(grid, "", table)
}

func flatten(grid map[string][]any, prefix string, table map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		key := prefix + name
		switch value := table[name].(type) {
		case map[string]any:
			if err := flatten(grid, key+".", value); err != nil {
				return err
			}
		case []any:
			if _, twice := grid[key]; twice {
				return fmt.Errorf("grid: %s is there twice; join its lists", key)
			}
			grid[key] = value
		default:
			return fmt.Errorf("grid: %s is %s; it must be a list of the values to try, such as [%[2]s]", key, spell(value))
		}
	}
	return nil
}

// checked returns a recipe with flat keys, whose values are in range.
func checked(values map[string]any) (experiment.Recipe, error) {
	recipe := experiment.Recipe{}
	return recipe, setAll(recipe, values)
}

func setAll(recipe experiment.Recipe, values map[string]any) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if err := set(recipe, key, values[key]); err != nil {
			return err
		}
	}
	return nil
}

func set(recipe experiment.Recipe, key string, value any) error {
	return recipe.Set(key + "=" + spell(value))
}

// spell writes a value as a recipe does.
func spell(value any) string {
	return strings.TrimSpace(strings.TrimPrefix(experiment.Recipe{"value": value}.String(), "value = "))
}
