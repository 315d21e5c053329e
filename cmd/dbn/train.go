package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dbn/dbn/experiment"
	"github.com/dbn/dbn/train"
)

type trainCommand struct {
	Recipe   string   `arg:"" optional:"" help:"A TOML file, or one of ${recipes}. With none, settings are chosen from the data."`
	Data     string   `placeholder:"SRC" help:"A file, a folder, - for standard input, or a built-in set (default: mnist-sample)."`
	Test     string   `placeholder:"SRC" help:"The test rows (default: the data's test part, or a fifth of its rows)."`
	Label    []string `placeholder:"COLUMN" help:"The column of classes, or the columns of targets."`
	Ignore   []string `placeholder:"COLUMN" help:"Columns not to learn from."`
	Encoding string   `placeholder:"NAME" help:"The encoding of text with no byte-order mark (default: UTF-8)."`
	Header   string   `enum:"auto,true,false" default:"auto" help:"Whether the first row names the columns: auto, true or false."`
	Decimal  string   `enum:"auto,point,comma" default:"auto" help:"The decimal mark: auto, point or comma."`
	Set      []string `placeholder:"KEY=VALUE" sep:"none" help:"Change a key of the recipe."`
	From     string   `placeholder:"MODEL" help:"Start from a saved stack, with its scaling and its split."`
	Seed     *int64   `placeholder:"N" help:"The seed of weights, batches and draws (default: 1). It never moves held-out rows."`
	Out      string   `placeholder:"DIR" help:"The run's folder (default: a fresh one under runs/)."`
	Resume   bool     `help:"Continue the run in --out, if there is one."`
	Force    bool     `help:"Replace the run in --out."`
	JSON     bool     `help:"Print the result as JSON."`
}

func (c *trainCommand) Run(ctx context.Context) error {
	if c.Resume && c.Out == "" {
		return errors.New("--resume needs the run's folder as --out")
	}
	recipe, err := c.recipe()
	if err != nil {
		return err
	}
	if c.Out == "" {
		c.Out = filepath.Join("runs", time.Now().Format("2006-01-02-150405.000"))
	}

	result, err := experiment.Train(ctx, recipe, experiment.Options{
		Dir: c.Out, Resume: c.Resume, Force: c.Force,
		Cache: cache(), Note: note, Callbacks: []train.Callback{trainingProgress()},
	})
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w; to go on, run the command again with --out %s --resume", err, c.Out)
	} else if err != nil {
		return err
	}
	note(fmt.Sprintf("saved the model (%v) in %s", result.Model, c.Out))
	return printResult(result, c.JSON)
}

// recipe lays the flags over the named recipe. A bare --resume takes the recipe in the run's folder.
func (c *trainCommand) recipe() (recipe experiment.Recipe, err error) {
	recipe = experiment.Recipe{}
	if c.Recipe != "" {
		if recipe, err = experiment.ReadRecipe(c.Recipe); err != nil {
			return nil, err
		}
	}
	for _, assignment := range c.Set {
		if err := recipe.Set(assignment); err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
	}
	for key, text := range map[string]string{"data": c.Data, "test": c.Test, "encoding": c.Encoding, "from": c.From} {
		if text != "" {
			recipe[key] = text
		}
	}
	for key, columns := range map[string][]string{"label": c.Label, "ignore": c.Ignore} {
		if columns != nil {
			recipe[key] = columns
		}
	}
	if c.Header != "auto" {
		recipe["header"] = c.Header == "true"
	}
	if c.Decimal != "auto" {
		recipe["decimal"] = c.Decimal
	}
	if c.Seed != nil {
		recipe["seed"] = *c.Seed
	}

	if c.Resume && len(recipe) == 0 {
		return experiment.SavedRecipe(c.Out)
	}
	return recipe, nil
}

func printResult(result *experiment.Result, asJSON bool) error {
	if !asJSON {
		_, err := fmt.Println(result)
		return err
	}
	for _, warning := range result.Warnings {
		note("warning: " + warning)
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
