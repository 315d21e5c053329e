package experiment

import (
	"fmt"
	"maps"
	"strings"
)

// identity tells one run from another. Its JSON keys are also those of a Result.
type identity struct {
	Recipe   string `json:"recipe"`
	DataHash string `json:"data_hash"`
}

// changesTo describes how another run differs from this one, or returns "".
func (old identity) changesTo(current identity) (string, error) {
	before, err := parseRecipe(old.Recipe)
	if err != nil {
		return "", err
	}
	now, err := parseRecipe(current.Recipe)
	if err != nil {
		return "", err
	}
	show := func(r Recipe, key string) string { return either(r.has(key), spell(r[key]), "not set") }

	var changes []string
	both := maps.Clone(before)
	maps.Copy(both, now)
	for _, key := range both.keys() {
		if show(before, key) != show(now, key) {
			changes = append(changes, fmt.Sprintf("%s was %s, and is now %s", key, show(before, key), show(now, key)))
		}
	}
	if old.DataHash != current.DataHash {
		changes = append(changes, "the data, as split and scaled, or the stack of --from has changed")
	}
	return strings.Join(changes, "; "), nil
}
