package datasets

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dbn/dbn/datasets/internal/cell"
	"github.com/dbn/dbn/datasets/internal/grid"
)

func seedFiles(t testing.TB) []string {
	matrix := npyFile(">f4", "True", "2, 2", []float32{1, 2, 3, 4})
	return []string{
		birds,
		"Title\n\na;\"b\"\"\";t\r\n1,5;\"x\ny\";2024-01-31 10:00\r\n2;z;\r\n",
		"+1 1:0.5 3:1\n-1 2:1 # note\n",
		"\x00\x00\x08\x02\x00\x00\x00\x02\x00\x00\x00\x01\x07\xff",
		matrix,
		npzFile(t, map[string]string{"x": matrix, "y": npyFile("|S1", "False", "2,", []byte("ab"))}),
	}
}

// checkAnyFile requires that a file is refused, or else encodes to finite rows and decodes.
func checkAnyFile(t *testing.T, content string, labels []string) {
	whole, err := openText(content, OpenSettings{Labels: labels})
	if err != nil || len(whole.grid.Columns) > 1000 {
		return
	}
	rest, _ := whole.Split(0.2, 0)
	schema, _, err := Fit(rest, FitSettings{})
	if err != nil {
		if strings.Contains(err.Error(), "schema is corrupt") {
			t.Fatalf("%q: %v", content, err)
		}
		return
	}
	set, _, err := schema.Encode(rest)
	if err != nil {
		t.Fatalf("%q: the training rows are refused: %v", content, err)
	}
	if slices.ContainsFunc(Collect(set).Values, func(v float32) bool { return !finite(float64(v)) }) {
		t.Fatalf("%q encodes as %v", content, Collect(set).Values)
	}
	_, err = schema.Decode(set)
	check(t, err)
}

func FuzzOpen(f *testing.F) {
	for _, file := range seedFiles(f) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, content string) {
		checkAnyFile(t, content, nil)
		checkAnyFile(t, content, []string{"last"})
	})
}

func FuzzSchema(f *testing.F) {
	rows := table(f, birds, "kind")
	set, _ := fitAndEncode(f, rows, FitSettings{})
	saved, err := json.Marshal(set.Schema)
	check(f, err)
	f.Add(saved)
	f.Fuzz(func(t *testing.T, saved []byte) {
		var schema *Schema
		if json.Unmarshal(saved, &schema) != nil {
			return
		}
		if set, _, err := schema.Encode(rows); err == nil {
			_, err = schema.Decode(set)
			check(t, err)
			equal(t, []int{len(schema.Features())}, set.Width())
		}
	})
}

func FuzzNumber(f *testing.F) {
	for _, text := range []string{"0", "-1.25", "1e-3", "1,234.5", "(5)", "12 %", "0.1234567890123456789"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := cell.Number([]byte(text), '.')
		want, err := strconv.ParseFloat(text, 64)
		plain := err == nil && strings.Trim(text, "0123456789.eE+-") == "" && -1e38 < want && want < 1e38
		if plain && (!ok || got != want) {
			t.Errorf("%q is read as %v, %v", text, got, ok)
		}
	})
}

func TestDamagedFilesNeverCrash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, file := range seedFiles(t) {
		for i := range len(file) {
			checkAnyFile(t, file[:i], nil)
			damaged := []byte(file)
			damaged[i] = "\x00\xff\n\",;:9-. "[random.IntN(11)]
			checkAnyFile(t, string(damaged), []string{"last"})
		}
	}
}

func TestRandomTablesComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	words := []string{"a b", `say "hi"`, "x,y", "p;q", "two\nlines", "é", "t\tu"}
	for range 200 {
		records := [][]string{{"word", "small", "large"}}
		want := "word small large"
		for range 2 + random.IntN(30) {
			word, small, large := words[random.IntN(len(words))], random.NormFloat64(), random.Int64N(1e13)
			records = append(records, []string{word, fmt.Sprint(small), fmt.Sprint(large)})
			want += fmt.Sprintf("|%s %s %d", word, grid.Format(small), large)
		}
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = rune(",;\t|"[random.IntN(4)]), random.IntN(2) == 0
		check(t, w.WriteAll(records))
		equal(t, []string{cells(table(t, file.String()))}, want)
	}
}

func TestReadingLeavesNoGarbageByTheRow(t *testing.T) {
	const rows = 50_000
	content := generate("a,b,c,y", rows, func(i int) string { return fmt.Sprintf(`%d.25,"%de-3",word,%d`, i, i, i%2) })
	if allocations := testing.AllocsPerRun(1, func() { table(t, content, "y") }); allocations > rows/2 {
		t.Errorf("%v allocations for %d rows", allocations, rows)
	}
}
