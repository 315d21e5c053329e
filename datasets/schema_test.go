package datasets

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

const birds = `mass,isle,kind,wing
39.1,north,b,181
NA,south,a,190
46.5,,b,210
40.3,south,,195
`

// fitAndEncode returns the set, and the notes as an error for mentions to search.
func fitAndEncode(t testing.TB, table *Table, settings FitSettings) (*Set, error) {
	t.Helper()
	schema, notes, err := Fit(table, settings)
	check(t, err)
	set, _, err := schema.Encode(table)
	check(t, err)
	return set, asError(notes)
}

// asError lets mentions search notes.
func asError(notes []string) error { return errors.New(strings.Join(notes, "\n")) }

// generate returns a header and n lines.
func generate(header string, n int, line func(i int) string) string {
	lines := []string{header}
	for i := range n {
		lines = append(lines, line(i))
	}
	return strings.Join(lines, "\n")
}

func TestFitEncodeDecode(t *testing.T) {
	set, notes := fitAndEncode(t, table(t, birds, "kind"), FitSettings{})
	mentions(t, notes, "task=regress", "scaling=", `2 ("mass" 1, "isle" 1)`)
	equal(t, set.Labels, 1, 0, 1, Unlabelled)
	equal(t, set.Schema.Blocks(), Block{KindReal, 0, 2}, Block{KindOneHot, 2, 2})
	equal(t, set.Schema.Features()[3:], Feature{"isle=south", 0, 1, 1})

	records, err := set.Schema.Decode(set)
	check(t, err)
	equal(t, slices.Concat(records[:3]...), "39.1", "north", "181", "40.3", "south", "190", "46.5", "south", "210")

	saved, err := json.Marshal(set.Schema)
	check(t, err)
	var loaded *Schema
	check(t, errors.Join(json.Unmarshal(saved, &loaded), loaded.Validate()))
	if !reflect.DeepEqual(loaded, set.Schema) {
		t.Errorf("%s did not come back the same", saved)
	}
}

func TestNewDataMatchesTheSchema(t *testing.T) {
	train, _ := fitAndEncode(t, table(t, birds, "kind"), FitSettings{})
	schema, first := train.Schema, RowHashes(train)[0]
	for content, labels := range map[string][]int{
		"Wing,extra,isle,mass\n181,z,north,39.1":  nil,
		"kind,wing,isle,mass\nb,181,north,39.1":   {1},
		"kind,wing,isle,mass\nnew,181,north,39.1": {Unlabelled},
		"39.1,north,b,181":                        {1},
		"39.1,north,181":                          nil,
	} {
		set, _, err := schema.Encode(table(t, content))
		check(t, err)
		equal(t, RowHashes(set), first)
		equal(t, set.Labels, labels...)
	}

	unseen := table(t, "mass,isle,wing,kind\n?,west,181,c")
	set, notes, err := schema.Encode(unseen)
	check(t, err)
	equal(t, Collect(set).Values[2:], 0, 1)
	mentions(t, asError(notes), `"mass" 1`, `"isle" 1`, `"c" 1`)
	set, _, err = schema.EncodeIncomplete(unseen)
	check(t, err)
	equal(t, []string{fmt.Sprintf("%.0f", Collect(set).Values)}, "[NaN -1 NaN NaN]")

	for content, want := range map[string]string{
		"mass,isle\n1,north":                     `needs "wing"`,
		"1,2":                                    "needs 3 columns",
		"mass,isle,wing\n1,north,2\nbig,north,2": `line 3: column "mass"`,
	} {
		_, _, err := schema.Encode(table(t, content))
		mentions(t, err, want)
	}
}

func TestMatchingByPositionIsNoted(t *testing.T) {
	const named, unnamed = "a,b\n1,2\n3,5", "1,2\n3,5"
	for trained, given := range map[string]string{named: unnamed, unnamed: named} {
		train, _ := fitAndEncode(t, table(t, trained), FitSettings{})
		_, notes, err := train.Schema.Encode(table(t, given))
		check(t, err)
		mentions(t, asError(notes), "has no column names")
	}
}

func TestBarsDoNotFitAWiderModel(t *testing.T) {
	bars, _, err := Open(t.Context(), "bars", OpenSettings{})
	check(t, err)
	set, _ := fitAndEncode(t, bars, FitSettings{})
	equal(t, []string{set.Hash()}, Bars(400, 0).Hash())

	wide, _ := fitAndEncode(t, table(t, "0 1:1\n1 20:1"), FitSettings{})
	_, _, err = wide.Schema.Encode(bars)
	equal(t, []string{fmt.Sprint(err)}, "bars: the model needs 20 columns, but the data has 6")
}

func TestEncodeRecordAgreesWithFiles(t *testing.T) {
	set, _ := fitAndEncode(t, table(t, birds, "kind"), FitSettings{})
	var group sync.WaitGroup
	for row, record := range []map[string]any{
		{"mass": 39.1, "isle": "north", "wing": 181, "other": true},
		{"mass": nil, "isle": " south", "wing": "190"},
	} {
		group.Go(func() {
			features, err := set.Schema.EncodeRecord(record)
			equal(t, []error{err}, nil)
			equal(t, features, Collect(set).Row(row)...)
		})
	}
	group.Wait()
	_, err := set.Schema.EncodeRecord(map[string]any{"mass": 1, "wing": 1})
	mentions(t, err, `"isle"`)
}

func TestColumnsThatAreNotLearnedFrom(t *testing.T) {
	content := generate(",userId,name,day,target,v", 30, func(i int) string {
		return fmt.Sprintf("%d,%d,n%d,01/02/20%02d,%d,%d.5", i, i*i, i, i%3, i%2, i%7)
	})
	rest, _ := table(t, content).Split(0.2, 1)
	set, notes := fitAndEncode(t, rest, FitSettings{})
	equal(t, set.Schema.Names(RoleIgnored), "x1", "userId", "name", "day", "target")
	mentions(t, notes, "like an ID", "year first", `--label "target"`)
	set, _ = fitAndEncode(t, rest, FitSettings{Use: []string{"target"}, Categorical: []string{"v"}})
	equal(t, set.Schema.Blocks(), Block{KindUnit, 0, 1}, Block{KindOneHot, 1, 7})
}

func TestStrayWordsAreErrors(t *testing.T) {
	content := generate("a,b", 30, func(i int) string { return fmt.Sprintf("%d,%d.5", i%3, i) }) + "\noops,1"
	for _, labels := range [][]string{nil, {"a"}} {
		_, _, err := Fit(table(t, content, labels...), FitSettings{})
		mentions(t, err, "line 32", `"a"`, `"oops"`)
	}
}

func TestRareCategoriesArePooled(t *testing.T) {
	content := generate("c,v", 30, func(i int) string { return []string{"3,1", "more,2"}[i%2] }) + "\nMore,1\nodd,1"
	set, notes := fitAndEncode(t, table(t, content), FitSettings{})
	equal(t, set.Schema.Columns[0].Categories, "3", "more")
	equal(t, Collect(set).Row(31)[1:], 0, 0, 1)
	mentions(t, notes, `"More" and "more"`)
}

func TestAwkwardNumbers(t *testing.T) {
	content := generate("same,stamp,wild,price", 200, func(i int) string {
		wild := float64(i%2*2 - 1)
		if i == 7 {
			wild = 1e30
		}
		return fmt.Sprintf("5,%d,%g,%d", 1_700_000_000_000+i%2*2, wild, 200_000+i)
	})
	set, _ := fitAndEncode(t, table(t, content, "price"), FitSettings{})
	rows := Collect(set)
	equal(t, rows.Row(7), 0, 1, outlierLimit)
	equal(t, []string{fmt.Sprintf("%.1f", rows.Row(0))}, "[0.0 -1.0 -1.0]")
	prices, err := set.Schema.UnscaleTargets(set.Targets)
	check(t, err)
	equal(t, prices.Values[:2], 200_000, 200_001)
	if mean := Means(set.Targets)[0]; math.Abs(float64(mean)) > 1e-6 {
		t.Errorf("the encoded targets have mean %v", mean)
	}
}

func TestLongTailsAreNotClipped(t *testing.T) {
	content := generate("amount", 1000, func(i int) string {
		switch {
		case i == 0:
			return "1e30"
		case i <= 10:
			return fmt.Sprint(1000 * i)
		}
		return fmt.Sprint(i % 10)
	})
	set, notes := fitAndEncode(t, table(t, content), FitSettings{})
	mentions(t, notes, `clipped: 1 ("amount" 1)`)
	values := Collect(set).Values
	equal(t, values[:1], outlierLimit)
	for i := 1; i < 10; i++ {
		if values[i+1]-values[i] < 0.5 {
			t.Errorf("amounts %d000 and %d000 are encoded as %v and %v", i, i+1, values[i], values[i+1])
		}
	}
}

func TestHeldOutRowsAreNotFitted(t *testing.T) {
	whole := table(t, generate("v,y", 20, func(i int) string { return fmt.Sprintf("%d,%d", i*i, i%2) }), "y")
	rest, held := whole.Split(0.2, 3)
	train, _ := fitAndEncode(t, rest, FitSettings{})
	test, _, err := train.Schema.Encode(held)
	check(t, err)
	equal(t, classSizes(test), 2, 2)
	if mean := Means(train)[0]; math.Abs(float64(mean)) > 1e-6 {
		t.Errorf("the training rows have mean %v", mean)
	}
}

func TestClassesComeBackAsTyped(t *testing.T) {
	whole, err := openText("v,y\n1,10\n2,+1\n3,-1\n4,1.0\n5,01\n", OpenSettings{Labels: []string{"last"}, Task: Classify})
	check(t, err)
	set, _ := fitAndEncode(t, whole, FitSettings{})
	equal(t, set.Classes, "-1", "+1", "01", "10")
	equal(t, set.Labels, 3, 1, 0, 1, 2)
}

func TestScalings(t *testing.T) {
	for _, c := range []struct {
		content  string
		settings FitSettings
		kind     Kind
		want     []float32
	}{
		{"a\n0.25\n0.75", FitSettings{}, KindUnit, []float32{0.25, 0.75}},
		{"a\n2\n6", FitSettings{}, KindReal, []float32{-1, 1}},
		{"a\n2\n6", FitSettings{Scaling: ScaleNone}, KindReal, []float32{2, 6}},
		{"a\n2\n3\n6", FitSettings{Scaling: ScaleUnit}, KindUnit, []float32{0, 0.25, 1}},
		{"a\n2\n3\n6", FitSettings{Threshold: true}, KindUnit, []float32{0, 0, 1}},
		{"a\n0.25\n0.3125", FitSettings{Scaling: ScaleStandard}, KindReal, []float32{-0.625, 0.625}},
		{"0 1:4\n1 4:-2 1:1", FitSettings{}, KindReal, []float32{1, 0, 0, 0, 0.25, 0, 0, -1}},
	} {
		set, _ := fitAndEncode(t, table(t, c.content), c.settings)
		equal(t, Collect(set).Values, c.want...)
		equal(t, []Kind{set.Schema.Kind}, c.kind)
	}
}

func TestSparseFilesNeedNotShowEveryColumn(t *testing.T) {
	train, _ := fitAndEncode(t, table(t, "-1 1:4\n+1 3:2"), FitSettings{})
	for content, want := range map[string][]float32{"1 1:2": {0.5, 0, 0}, "1 3:1 9:1": {0, 0, 0.5}} {
		set, _, err := train.Schema.Encode(table(t, content))
		check(t, err)
		equal(t, Collect(set).Values, want...)
		equal(t, set.Labels, 1)
	}
}

func TestDigitsFromCSVMatchTheBuiltInOnes(t *testing.T) {
	train, _, err := MNISTSample()
	check(t, err)
	equal(t, train.Schema.Image, 28, 28, 1)
	records, err := train.Schema.Decode(train.Subset([]int{0}))
	check(t, err)
	line := "5," + strings.Join(records[0], ",")

	_, _, err = train.Schema.Encode(table(t, line))
	mentions(t, err, "--label") // nothing says at which end it is
	set, _, err := train.Schema.Encode(table(t, line, "first"))
	check(t, err)
	equal(t, []string{set.Hash()}, train.Subset([]int{0}).Hash())
}

func TestValidateRefusesCorruptSchemas(t *testing.T) {
	for _, spoil := range []func(*Schema){
		func(s *Schema) { s.Columns = nil },
		func(s *Schema) { s.Columns[0].Scale = 0 },
		func(s *Schema) { s.Columns[0].Name = "wing" },
		func(s *Schema) { s.Columns[0].Role = "other" },
		func(s *Schema) { s.Columns[1].Commonest = 2 },
		func(s *Schema) { s.Classes = nil },
		func(s *Schema) { s.Image = []int{-2, -2, 1} },
	} {
		set, _ := fitAndEncode(t, table(t, birds, "kind"), FitSettings{})
		spoil(set.Schema)
		mentions(t, set.Schema.Validate(), "corrupt")
	}
}
