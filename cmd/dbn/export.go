package main

import (
	"cmp"

	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/model/onnx"
)

type exportCommand struct {
	modelArgument
	ONNX  string `name:"onnx" required:"" placeholder:"FILE" help:"The ONNX file to write, with the scaling included."`
	Layer int    `placeholder:"N" help:"Export the encoder up to this hidden layer, counted from 1 (default: the probabilities, targets or codes)."`
}

func (c *exportCommand) Run() error {
	if err := cmp.Or(checkDestination(c.ONNX, c.Model), checkExtension(c.ONNX, ".onnx")); err != nil {
		return err
	}
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	return onnx.Export(c.ONNX, m, c.Layer)
}
