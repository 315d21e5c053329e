package sweep_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/dbn/dbn/experiment"
	"github.com/dbn/dbn/experiment/sweep"
	"github.com/dbn/dbn/experiment/sweep/report"
)

func Example() {
	dir, err := os.MkdirTemp("", "sweep")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	ctx := context.Background()
	plan, err := sweep.Sweep{
		Recipe: experiment.Recipe{"data": "bars", "layers": []int{8}, "finetune.epochs": 1},
		Seeds:  []int{1, 2},
		Grid:   map[string][]any{"pretrain.epochs": {0, 1}},
	}.Check(ctx, sweep.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := plan.Run(ctx, dir, sweep.Options{}); err != nil {
		log.Fatal(err)
	}
	r, err := report.Read(dir, "pretrain.epochs")
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range r.Rows {
		fmt.Println(row.Setting, "has a", row.Figure, "for", row.Score.Count, "seeds")
	}
	// Output:
	// pretrain.epochs=0 has a test_error for 2 seeds
	// pretrain.epochs=1 has a test_error for 2 seeds
}
