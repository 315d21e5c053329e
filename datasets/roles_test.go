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
