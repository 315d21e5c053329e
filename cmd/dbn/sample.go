package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/generate"
	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/viz"
)

const (
	animationFrames = 40
	mostPictured    = 625 // as in viz.Images
)

type sampleCommand struct {
	modelArgument
	Class  []string `sep:"none" placeholder:"NAME" help:"The class to generate, from a label-joint model. Repeat it to take several in turn."`
	Count  int      `short:"n" default:"100" help:"The number of samples."`
	Steps  int      `default:"1000" help:"Gibbs steps in the top RBM."`
	Draw   bool     `help:"Draw the data's units too, instead of giving their means."`
	Seed   uint64   `placeholder:"N" help:"The seed of the chains."`
	Output string   `short:"o" placeholder:"FILE" help:"A .png grid, a .gif of the chains, or rows in .csv or .npy (default: CSV on standard output)."`
}

func (c *sampleCommand) Run(ctx context.Context) error {
	if err := cmp.Or(checkDestination(c.Output, c.Model), checkExtension(c.Output, ".png", ".gif", ".csv", ".npy")); err != nil {
		return err
	}
	if c.Count < 1 || c.Steps < 1 {
		return fmt.Errorf("-n is %d and --steps is %d, but both must be at least 1", c.Count, c.Steps)
	}
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	noteWeakDensity(m)
	settings := generate.Settings{Steps: c.Steps, Draw: c.Draw, Seed: c.Seed}
	if settings.Labels, err = c.labels(m); err != nil {
		return err
	}
	if format := extension(c.Output); format == ".png" || format == ".gif" {
		return c.writePicture(ctx, m, settings)
	}
	return writeTable(c.Output, func(out *tableOutput) error {
		samples, err := generate.Samples(ctx, m.Generative(), c.Count, settings)
		if err != nil {
			return err
		}
		schema := m.SchemaOrDefault()
		return eachPiece(ctx, samples, func(_ int, piece datasets.Rows) error { return writeDecoded(out, schema, piece) })
	})
}

// noteWeakDensity warns of a stack that was trained to start a feed-forward net, not to generate.
func noteWeakDensity(m *model.Model) {
	if m.Net != nil && !strings.Contains(m.Info.Recipe, "persistent = true") {
		note("this stack was pre-trained for its features, and generates poorly; train with --set finetune.method=none, or pretrain.persistent=true")
	}
}

func (c *sampleCommand) labels(m *model.Model) (labels []int, err error) {
	if len(c.Class) > 0 && !m.Generative().Top().Labelled {
		return nil, errors.New("--class needs a model with its labels joined to the top RBM, such as one from the recipe generative-2006")
	}
	classes := m.SchemaOrDefault().Classes
	for _, name := range c.Class {
		if !slices.Contains(classes, name) {
			return nil, fmt.Errorf("the model has no class %q; its classes are %s", name, abridged(classes))
		}
		labels = append(labels, slices.Index(classes, name))
	}
	return labels, nil
}

func (c *sampleCommand) writePicture(ctx context.Context, m *model.Model, settings generate.Settings) error {
	if c.Count > mostPictured {
		return fmt.Errorf("a picture holds at most %d samples: lower -n, or write a .csv or .npy file", mostPictured)
	}
	animated, count := extension(c.Output) == ".gif", 1
	if animated {
		count = min(animationFrames, c.Steps)
	}
	frames, err := generate.Frames(ctx, m.Generative(), c.Count, count, settings)
	if err != nil {
		return err
	}
	grids := make([]viz.Picture, len(frames))
	for i, frame := range frames {
		if grids[i], err = sampleGrid(m.SchemaOrDefault(), frame); err != nil {
			return err
		}
	}
	picture := grids[0]
	if animated {
		if picture, err = viz.Animate("Samples", grids, 0); err != nil {
			return err
		}
	}
	return picture.Save(c.Output)
}

// sampleGrid draws images in their own units. Other rows stay scaled, so that no one column sets the shades.
func sampleGrid(schema *datasets.Schema, samples datasets.Matrix) (viz.Picture, error) {
	if schema.Image == nil {
		return viz.Images("Samples", samples, viz.Tile{})
	}
	images, err := schema.Unscale(samples)
	if err != nil {
		return viz.Picture{}, err
	}
	return viz.Images("Samples", images, viz.Tile{Height: schema.Image[0], Width: schema.Image[1], Channels: schema.Image[2]})
}
