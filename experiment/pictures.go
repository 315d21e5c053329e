package experiment

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/generate"
	"github.com/dbn/dbn/internal/batch"
	"github.com/dbn/dbn/internal/tensors"
	"github.com/dbn/dbn/train"
	"github.com/dbn/dbn/viz"
)

const (
	filtersFile         = "filters.png"
	pretrainingFile     = "pretraining.svg"
	lossFile            = "loss.svg"
	errorFile           = "error.svg"
	confusionFile       = "confusion.svg"
	reconstructionsFile = "reconstructions.png"
	samplesFile         = "samples.png"
	codesFile           = "codes.svg"
	weightsFile         = "weights.svg"
)

var pictureFiles = []string{filtersFile, pretrainingFile, lossFile, errorFile, confusionFile, reconstructionsFile, samplesFile, codesFile, weightsFile}

// Pictures use a few rows and short chains, so that they cost little beside training.
const (
	comparedRows = 30
	plottedRows  = 500
	sampledRows  = 60
	samplerSteps = 300
)

type drawing struct {
	viz.Picture
	file string
}

// gallery draws a finished run.
type gallery struct {
	*job
	*Result
	tile     viz.Tile
	drawings []drawing
}

// pictures draws what is worth seeing of this kind of run.
func (j *job) pictures(ctx context.Context, r *Result) []drawing {
	g := &gallery{job: j, Result: r}
	if shape := j.schema.Image; shape != nil {
		g.tile = viz.Tile{Height: shape[0], Width: shape[1], Channels: shape[2]}
	}
	g.add(filtersFile, g.filters)
	g.addCurves()
	if c := r.Classification; c != nil && c.Confusion != nil && len(c.Classes) <= 100 {
		g.add(confusionFile, func() (viz.Picture, error) {
			return viz.Confusion("Confusion on the "+r.Part+" rows", c.Confusion, j.schema.Classes)
		})
	}
	if j.schema.Image != nil {
		g.add(reconstructionsFile, g.reconstructions)
	}
	if j.schema.Image != nil && j.recipe.generative() { // a stack made for backprop is a poor density
		g.add(samplesFile, func() (viz.Picture, error) { return g.samples(ctx) })
	}
	g.add(codesFile, g.codes)
	g.add(weightsFile, g.weights)
	return g.drawings
}

// add does not let a picture that cannot be drawn cost the run.
func (g *gallery) add(file string, draw func() (viz.Picture, error)) {
	if picture, err := draw(); err != nil {
		g.note("%s is left out: %v", file, err)
	} else {
		g.drawings = append(g.drawings, drawing{picture, file})
	}
}

func (g *gallery) filters() (viz.Picture, error) {
	const mostValues = 1 << 19
	weights, err := g.Model.Generative()[:1].Filters()
	if err != nil {
		return viz.Picture{}, err
	}
	if g.schema.Image == nil && max(weights.Len(), weights.Width()) <= 256 {
		return weightTable(weights)
	}
	return viz.Filters("First-layer filters of the stack", batch.Sample(weights, max(mostValues/weights.Width(), 1)), g.tile)
}

// weightTable draws all the filters as one picture. Folded into squares, they would suggest images.
func weightTable(filters datasets.Matrix) (viz.Picture, error) {
	const cell = 6 // pixels a side
	tile := viz.Tile{Height: cell * filters.Width(), Width: cell * filters.Len()}
	pixels := datasets.NewMatrix(1, tile.Height*tile.Width)
	for i := range pixels.Values {
		pixels.Values[i] = filters.Row(i % tile.Width / cell)[i/tile.Width/cell]
	}
	return viz.Filters("First-layer weights: a row for each feature, a column for each unit", pixels, tile)
}

func (g *gallery) addCurves() {
	var pretraining, losses, errors []viz.Series
	for layer := 1; layer <= len(g.Model.Stack); layer++ {
		name := fmt.Sprint("layer ", layer)
		pretraining = append(pretraining, curve(name, g.History[name], "reconstruction_error")...)
	}
	tuning := slices.Concat(g.History["backprop"], g.History["up-down"])
	losses = slices.Concat(curve("training", tuning, "loss"), curve("validation", tuning, "validation_loss"))
	errors = curve("validation", tuning, "validation_error")

	plot := func(file, title, figure string, series []viz.Series) {
		if len(series) > 0 {
			g.add(file, func() (viz.Picture, error) { return viz.Curves(title, "epoch", figure, series...) })
		}
	}
	plot(pretrainingFile, "Pre-training", "reconstruction error", pretraining)
	plot(lossFile, "Fine-tuning: loss", "loss", losses)
	plot(errorFile, "Fine-tuning: error", "share of rows", errors)
}

// curve returns one series, or none if the figure was not measured.
func curve(name string, history []train.Figures, figure string) []viz.Series {
	series := viz.Series{Name: name}
	for _, figures := range history {
		if value, ok := figures[figure]; ok {
			series.Y = append(series.Y, value)
		}
	}
	return either(series.Y == nil, nil, []viz.Series{series})
}

// shown returns some of the judged rows, spread evenly.
func (g *gallery) shown(most int) *datasets.Set {
	_, set := g.judged()
	return set.Subset(numbersIn(batch.Sample(rowNumbers(set.Len()), most)))
}

func (g *gallery) reconstructions() (viz.Picture, error) {
	rows := g.shown(comparedRows)
	rebuilt, err := g.Model.Reconstruct(rows)
	if err != nil {
		return viz.Picture{}, err
	}
	return viz.Compare("Some "+g.Part+" rows, above their reconstructions", g.tile, g.asImages(rows), g.asImages(rebuilt))
}

func (g *gallery) samples(ctx context.Context) (viz.Picture, error) {
	stack, settings := g.Model.Generative(), generate.Settings{Steps: samplerSteps, Seed: g.Seed}
	for class := range stack.Top().Classes() {
		settings.Labels = append(settings.Labels, class)
	}
	rows, err := generate.Samples(ctx, stack, sampledRows, settings)
	if err != nil {
		return viz.Picture{}, err
	}
	return viz.Images(fmt.Sprintf("Samples after %d Gibbs steps", samplerSteps), g.asImages(rows), g.tile)
}

// asImages undoes standardising, which would give each pixel a scale of its own.
func (g *gallery) asImages(rows datasets.Rows) datasets.Rows {
	if unscaled, err := g.schema.Unscale(rows); err == nil && g.schema.Scaling == datasets.ScaleStandard {
		return unscaled
	}
	return rows
}

func (g *gallery) codes() (viz.Picture, error) {
	rows := g.shown(plottedRows)
	codes, err := g.Model.Transform(rows, 0)
	if err != nil {
		return viz.Picture{}, err
	}
	return viz.Codes("Top hidden layer, on "+g.Part+" rows", codes, rows.Labels, rows.Classes)
}

func (g *gallery) weights() (viz.Picture, error) {
	var samples []viz.Sample
	for i, rbm := range g.Model.Generative() {
		samples = append(samples, viz.Sample{Name: fmt.Sprint("layer ", i+1), Values: tensors.Read[float32](rbm.Weights)})
	}
	return viz.Histogram("Weights of the stack", "weight", samples...)
}

// page is the run's report, still without its pictures.
func (j *job) page(r *Result) viz.Page {
	page := viz.Page{Title: r.Model.String()}
	names := slices.Sorted(maps.Keys(r.Figures))
	later := func(name string) int { return either(strings.HasPrefix(name, r.Part), 0, 1) }
	slices.SortStableFunc(names, func(a, b string) int { return later(a) - later(b) })
	for _, name := range names {
		page.Facts = append(page.Facts, viz.Fact{Name: strings.ReplaceAll(name, "_", " "), Value: r.show(name)})
	}
	page.Blocks = slices.DeleteFunc([]viz.Block{
		{Heading: "Warnings", Text: strings.Join(r.Warnings, "\n")},
		{Heading: "On the " + r.Part + " rows", Text: r.table()},
		{Heading: "Notes", Text: strings.Join(j.notes, "\n")},
		{Heading: "Recipe", Text: r.Recipe},
	}, func(block viz.Block) bool { return block.Text == "" })
	return page
}
