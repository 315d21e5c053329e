package datasets_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/dbn/dbn/datasets"
)

func Example() {
	file := strings.NewReader("mass;isle;kind\n3,5;north;a\n4,5;south;b\nNA;south;b\n")
	table, _, err := datasets.Open(context.Background(), "-", datasets.OpenSettings{Stdin: file, Labels: []string{"kind"}})
	if err != nil {
		log.Fatal(err)
	}
	schema, _, err := datasets.Fit(table, datasets.FitSettings{})
	if err != nil {
		log.Fatal(err)
	}
	set, _, err := schema.Encode(table)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set)
	fmt.Println(schema.EncodeRecord(map[string]any{"isle": "north", "mass": 5}))
	// Output:
	// 3 rows × 3 features, 2 classes
	// [2 1 0] <nil>
}
