package sweep

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

// changesOf returns what one value of a grid key does to a recipe, by dotted keys. A table with a name holds
// any keys of the recipe, whatever the grid key is called.
func changesOf(key string, value any) map[string]any {
	changes, prefix := map[string]any{}, key+"."
	table, isTable := value.(map[string]any)
	if !isTable {
		return map[string]any{key: value}
	}
	if nameOf(value) != nil {
		table, prefix = maps.Clone(table), ""
		delete(table, "name")
	}
	for name, inner := range table {
		maps.Copy(changes, changesOf(prefix+name, inner))
	}
	return changes
}

func nameOf(value any) any {
	table, _ := value.(map[string]any)
	return table["name"]
}

// overlap refuses a key that two lists set, since a setting would be named for a value that it lost.
func (s Sweep) overlap() error {
	setBy := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(s.Grid)) {
		for _, value := range s.Grid[key] {
			for _, changed := range slices.Sorted(maps.Keys(changesOf(key, value))) {
				if changed == "seed" || changed == "seeds" {
					return fmt.Errorf("%s is not a setting to compare; put seeds = [1, 2, 3] at the top of the file", changed)
				}
				if changed == "recipe" {
					return errors.New("a sweep has one recipe, named at the top of the file; list the keys in which the others differ")
				}
				if other := setBy[changed]; other != "" && other != key {
					return fmt.Errorf("%s is set by the lists of both %s and %s; keep it in one place", changed, other, key)
				}
				setBy[changed] = key
			}
		}
	}
	return nil
}

// cross extends each setting by each value of one more key.
func cross(settings []Trial, key string, values []any) (crossed []Trial, err error) {
	labels, err := labelsOf(key, values)
	if err != nil {
		return nil, err
	}
	for _, old := range settings {
		for i, value := range values {
			next := Trial{Setting: append(slices.Clip(old.Setting), Choice{key, labels[i]}), recipe: maps.Clone(old.recipe)}
			if err := setAll(next.recipe, changesOf(key, value)); err != nil {
				return nil, err
			}
			crossed = append(crossed, next)
		}
	}
	return crossed, nil
}

// spaceAfterComma matches quoted text too, so as to pass over the commas within it.
var spaceAfterComma = regexp.MustCompile(`(?P<text>'[^']*'|"(?:\\.|[^"\\])*")|(?P<comma>,) `)

// labelsOf spells the values of a key as --set takes them, and a named table by its name.
func labelsOf(key string, values []any) (labels []string, err error) {
	if len(values) == 0 {
		return nil, fmt.Errorf("%s has no values to try; give some, or remove it", key)
	}
	for _, value := range values {
		name := nameOf(value)
		if (name == nil) != (nameOf(values[0]) == nil) {
			return nil, fmt.Errorf("some tables of %s have a name and some do not; give each one", key)
		}
		if name != nil {
			value = name
		}
		label, isText := value.(string)
		if !isText {
			label = spaceAfterComma.ReplaceAllString(spell(value), "$text$comma")
		}
		if name != nil && slices.Contains(labels, label) {
			return nil, fmt.Errorf("two tables of %s are named %s; rename one", key, label)
		}
		if slices.Contains(labels, label) {
			return nil, fmt.Errorf("%s has %s twice; remove one, or if the list is a single value write [%s]", key, label, spell(values))
		}
		labels = append(labels, label)
	}
	return labels, nil
}
