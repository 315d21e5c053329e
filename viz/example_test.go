package viz_test

import (
	"fmt"
	"log"

	"github.com/dbn/dbn/datasets"
	"github.com/dbn/dbn/viz"
)

func ExampleImages() {
	train, _, err := datasets.MNISTSample()
	if err != nil {
		log.Fatal(err)
	}
	digits, err := viz.Images("Digits", train, viz.Tile{Width: 28, Height: 28})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(digits) // or digits.Save("digits.png")
	// Output: Digits: the first 625 of 10000 images of 28×28
}

func ExamplePage() {
	curves, err := viz.Curves("Loss", "epoch", "cross-entropy",
		viz.Series{Name: "training", Y: []float64{0.9, 0.4, 0.2}},
		viz.Series{Name: "validation", Y: []float64{0.8, 0.5, 0.4}})
	if err != nil {
		log.Fatal(err)
	}
	page := viz.Page{
		Title:    "First run",
		Facts:    []viz.Fact{{Name: "layers", Value: "784-500-10"}},
		Pictures: []viz.Picture{curves},
	}
	fmt.Println(page) // or page.Save("report.html")
	// Output:
	// First run
	// layers: 784-500-10
	// [Loss: training ends at 0.2, validation ends at 0.4]
}
