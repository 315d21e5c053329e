package model_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/finetune"
	"github.com/dbn/dbn/model"
	"github.com/dbn/dbn/pretrain"
)

func Example() {
	ctx, bars := context.Background(), datasets.Bars(200, 1)
	stack, err := pretrain.Greedy(ctx, bars, []int{8}, pretrain.Settings{Batch: 20})
	check(err)
	net, err := finetune.Classifier(ctx, stack, bars, finetune.Settings{Rate: 0.05})
	check(err)

	folder, err := os.MkdirTemp("", "bars")
	check(err)
	defer func() { check(os.RemoveAll(folder)) }()
	trained := &model.Model{Schema: bars.Schema, Stack: stack, Net: net}
	check(trained.Save(filepath.Join(folder, model.FileName)))

	loaded, err := model.Load(folder)
	check(err)
	prediction, err := loaded.PredictRecord(map[string]any{"x1": 0, "x2": 0, "x3": 0, "x4": 1, "x5": 1, "x6": 1})
	check(err)
	fmt.Println(loaded, "says", prediction.Class)
	// Output: classifier 6-8-2 says right
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
