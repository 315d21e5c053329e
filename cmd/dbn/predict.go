package main

import (
	"context"
	"fmt"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/model"
)

type predictCommand struct {
	rowFlags
	keepFlag
	Probabilities bool `help:"Add the probability of each class. A .npy file gets them in place of the prediction."`
}

func (c *predictCommand) Run(ctx context.Context) error {
	m, err := c.load()
	if err != nil {
		return err
	}
	if c.Probabilities && m.Kind() == model.Regressor {
		return fmt.Errorf("the model (%v) has no classes: leave out --probabilities", m)
	}
	schema := m.SchemaOrDefault()
	targets, classes := prefixed("prediction_", schema.Names(datasets.RoleTarget)), prefixed("p_", schema.Classes)
	prediction := []string{"prediction"}
	if len(targets) == 1 {
		targets = prediction
	}
	return c.answerEach(ctx, m, c.Keep, func(rows datasets.Rows) (answers, error) {
		outputs, err := m.Predict(rows)
		switch {
		case err != nil:
			return answers{}, err
		case m.Kind() == model.Regressor:
			return answers{header: targets, values: outputs}, nil
		case !c.Probabilities:
			return answers{header: prediction, names: m.Likeliest(outputs)}, nil
		case extension(c.Output) == ".npy":
			return answers{header: classes, values: outputs}, nil
		}
		return answers{append(prediction, classes...), m.Likeliest(outputs), outputs}, nil
	})
}

func prefixed(prefix string, names []string) (header []string) {
	for _, name := range names {
		header = append(header, prefix+name)
	}
	return header
}

type transformCommand struct {
	rowFlags
	keepFlag
	Layer int `placeholder:"N" help:"The hidden layer, counted from 1 (default: the top one, or an autoencoder's code)."`
}

func (c *transformCommand) Run(ctx context.Context) error {
	m, err := c.load()
	if err != nil {
		return err
	}
	var header []string
	return c.answerEach(ctx, m, c.Keep, func(rows datasets.Rows) (answers, error) {
		codes, err := m.Transform(rows, c.Layer)
		for len(header) < codes.Columns {
			header = append(header, fmt.Sprint("h", len(header)+1))
		}
		return answers{header: header, values: codes}, err
	})
}

type scoreCommand struct {
	rowFlags
	keepFlag
}

func (c *scoreCommand) Run(ctx context.Context) error {
	m, err := c.load()
	if err != nil {
		return err
	}
	return c.answerEach(ctx, m, c.Keep, func(rows datasets.Rows) (answers, error) {
		scores, err := m.Score(rows)
		return answers{header: []string{"free_energy", "percentile"}, values: scores}, err
	})
}
