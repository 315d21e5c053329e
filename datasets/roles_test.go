package datasets

import (
	"fmt"
	"testing"
)

func TestIDsAreLeftOutAndMeasurementsStay(t *testing.T) {
	header := ",visit,shuffled,Customer No,SK_ID_CURR,sample,price,number_of_views,second,day"
	rest, _ := table(t, generate(header, 28, func(i int) string {
		sparse := 1000 + i*11%28*37
		return fmt.Sprintf("%d,%d,%d,%[1]d,%[1]d,%[1]d,%[1]d,%[1]d,%[4]d,2024-01-%02d", sparse, 1000+i, i*11%28, 1_700_000_000+i, i+1)
	})).Split(0.25, 1)
	set, notes := fitAndEncode(t, rest, FitSettings{})
	equal(t, set.Schema.Names(RoleNumber), "price", "number_of_views", "second", "day")
	mentions(t, notes, `use=["visit"]`, `as in an ID: "price", "number_of_views", "second" (--ignore`)

	set, _ = fitAndEncode(t, rest, FitSettings{Use: []string{"visit"}})
	equal(t, set.Schema.Names(RoleNumber)[:1], "visit")
}

func TestNumbersAmongManyWordsAreNotLost(t *testing.T) {
	content := generate("price", 50, func(i int) string {
		if i%5 < 3 {
			return "unknown"
		}
		return fmt.Sprint(1000 * i)
	})
	_, _, err := Fit(table(t, content), FitSettings{})
	mentions(t, err, "line 2", `"unknown"`)
}

func TestLeadingZerosMakeCodes(t *testing.T) {
	zips := table(t, "zip,v\n02134,0.5\n90210,0\n02134,00.25")
	set, notes := fitAndEncode(t, zips, FitSettings{})
	equal(t, set.Schema.Names(RoleCategory), "zip")
	mentions(t, notes, "leading zeros", `use=["zip"]`)
	set, _ = fitAndEncode(t, zips, FitSettings{Use: []string{"zip"}})
	equal(t, set.Schema.Names(RoleNumber), "zip", "v")
}

func TestAMissingLabelIsNoted(t *testing.T) {
	_, notes := fitAndEncode(t, table(t, birds), FitSettings{})
	mentions(t, notes, "--label")
}

func TestNACanBeACategory(t *testing.T) {
	const content = "region,v\nEU,0\nNA,0\n,0\nEU,0"
	_, notes := fitAndEncode(t, table(t, content), FitSettings{})
	mentions(t, notes, `2 ("region" 2)`, "categorical=")

	set, notes := fitAndEncode(t, table(t, content), FitSettings{Categorical: []string{"region"}})
	mentions(t, notes, `1 ("region" 1)`)
	equal(t, Collect(set).Values[:9], 0, 1, 0, 0, 0, 1, 0, 1, 0)
	features, err := set.Schema.EncodeRecord(map[string]any{"region": "NA", "v": 0})
	check(t, err)
	equal(t, features, 0, 0, 1)

	chunk := streamAll(t, set.Schema, "-", StreamSettings{OpenSettings: from(content), Incomplete: true})[0]
	_, records, err := chunk.Complete(set.Subset([]int{0, 0, 0, 0}))
	check(t, err)
	equal(t, []string{records[1][0], records[2][0]}, "NA", "EU")
}
