package experiment_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dbn/dbn/experiment"
)

// Train on a CSV file of your own. Whatever the recipe leaves out is chosen from the data.
func ExampleTrain() {
	recipe := experiment.Recipe{"data": "testdata/fruit.csv", "label": "fruit", "layers": []int{32}}
	result, err := experiment.Train(context.Background(), recipe, experiment.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Model)
	fmt.Println("test error:", result.Figures["test_error"])
	// Output:
	// classifier 4-32-3
	// test error: 0
}
