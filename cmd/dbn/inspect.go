package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/model"
)

type inspectCommand struct {
	modelArgument
}

func (c *inspectCommand) Run() error {
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	schema := m.SchemaOrDefault()
	data := []string{schema.String(), "columns: " + abridged(schema.Names(datasets.RoleNumber, datasets.RoleCategory))}
	if len(schema.Classes) > 0 {
		data = append(data, "classes: "+abridged(schema.Classes))
	}
	var metrics []string
	for _, name := range slices.Sorted(maps.Keys(m.Info.Metrics)) {
		metrics = append(metrics, fmt.Sprintf("%s: %.6g", name, m.Info.Metrics[name]))
	}
	_, err = fmt.Fprint(os.Stdout,
		fmt.Sprintf("%v\nseed: %d\n", m, m.Info.Seed),
		section("data", strings.Join(data, "\n")),
		section("pre-trained stack", m.Stack.String()),
		section("after up-down", m.Tuned.String()),
		section("after backprop", m.Net.String()),
		section("metrics", strings.Join(metrics, "\n")),
		section("recipe", m.Info.Recipe),
	)
	return err
}

// section indents text under a title, and is empty if the text is.
func section(title, text string) string {
	if text == "" {
		return ""
	}
	indented := "\n" + title + ":\n"
	for line := range strings.Lines(strings.TrimSpace(text) + "\n") {
		if line != "\n" {
			indented += "  "
		}
		indented += line
	}
	return indented
}

// abridged quotes names, and leaves out the end of a long list.
func abridged(names []string) string {
	const most = 30
	text := strings.Trim(fmt.Sprintf("%q", names[:min(len(names), most)]), "[]")
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return text
}
