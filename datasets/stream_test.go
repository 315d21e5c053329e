package datasets

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
)

func streamAll(t *testing.T, schema *Schema, src string, settings StreamSettings) (chunks []*Chunk) {
	t.Helper()
	stream, err := schema.Stream(t.Context(), src, settings)
	check(t, err)
	defer stream.Close()
	for {
		chunk, err := stream.Next()
		if err == io.EOF {
			return chunks
		}
		check(t, err)
		chunks = append(chunks, chunk)
	}
}

func from(content string) OpenSettings { return OpenSettings{Stdin: strings.NewReader(content)} }

func TestStreamGivesWhatEncodeDoes(t *testing.T) {
	set, _ := fitAndEncode(t, table(t, birds, "kind"), FitSettings{})
	chunks := streamAll(t, set.Schema, "-", StreamSettings{OpenSettings: from(birds), Rows: 3, Keep: []string{"mass"}})
	equal(t, slices.Concat(RowHashes(chunks[0]), RowHashes(chunks[1])), RowHashes(set)...)
	equal(t, slices.Concat(chunks[0].Labels, chunks[1].Labels), set.Labels...)
	equal(t, slices.Concat(chunks[0].Kept...), "39.1", "NA", "46.5")
}

func TestStreamKeepsRowsOfEmptyCells(t *testing.T) {
	set, _ := fitAndEncode(t, table(t, "a\n1\n3"), FitSettings{})
	for content, want := range map[string][]string{
		"a,b\n,\n1,2\n\n,\n,\n3,4\n,\n": {"", "1", "", "", "3"},
		"a\n1\n\"\"\n\n3\n\"\"\n":       {"1", "", "3", ""},
		"\"\"\n1\n3\n":                  {"", "1", "3"},
	} {
		var got []string
		for _, chunk := range streamAll(t, set.Schema, "-", StreamSettings{OpenSettings: from(content), Rows: 3, Keep: []string{"first"}}) {
			got = append(got, slices.Concat(chunk.Kept...)...)
		}
		equal(t, got, want...)
	}
}

func TestStreamTakesTheTestPart(t *testing.T) {
	_, test, err := MNISTSample()
	check(t, err)
	var hashes []uint64
	for _, chunk := range streamAll(t, test.Schema, "mnist-sample", StreamSettings{}) {
		hashes = append(hashes, RowHashes(chunk)...)
	}
	equal(t, hashes, RowHashes(test)...)
	_, err = test.Schema.Stream(t.Context(), "bars", StreamSettings{Part: "test"})
	mentions(t, err, "no test part")
}

func TestCompleteLeavesKnownCellsAsTyped(t *testing.T) {
	set, _ := fitAndEncode(t, table(t, birds, "kind"), FitSettings{})
	content := "id;wing;mass;isle\n007;181,000000001;NA;\n"
	chunk := streamAll(t, set.Schema, "-", StreamSettings{OpenSettings: from(content), Incomplete: true})[0]
	header, records, err := chunk.Complete(set.Subset([]int{2}))
	check(t, err)
	equal(t, header, "id", "wing", "mass", "isle")
	equal(t, records[0], "007", "181,000000001", "46,5", "south")
}

func TestCSVKeepsTextAsText(t *testing.T) {
	var out strings.Builder
	w := NewCSVWriter(&out, []string{"@name", "p"})
	check(t, w.Write([][]string{{"=1+1"}, {"-1"}, {"+1"}}, Matrix{[]float32{-0.1, 200_000, nan}, 1}))
	check(t, w.Write([][]string{{"-1+2", "<b>,"}}, nil))
	check(t, w.Finish())
	equal(t, []string{out.String()}, "'@name,p\n'=1+1,-0.1\n-1,200000\n+1,\n'-1+2,\"<b>,\"\n")
	mentions(t, w.Write(nil, NewMatrix(1, 3)), "3 cells")
}

func TestNPYIsWrittenInChunks(t *testing.T) {
	write := func(text [][]string, values Rows, into any) []int {
		file, err := os.Create(filepath.Join(t.TempDir(), "out.npy"))
		check(t, err)
		defer closeInput(file)
		w := NewNPYWriter(file, 2)
		check(t, errors.Join(w.Write(text, values), w.Write(text, values), w.Finish()))
		reader, err := npy.NewReader(io.NewSectionReader(file, 0, 1<<10))
		check(t, err)
		check(t, reader.Read(into))
		mentions(t, w.Write([][]string{{"cat", "1"}}, nil), ".csv")
		return reader.Header.Descr.Shape
	}
	var singles []float32
	equal(t, write(nil, Matrix{[]float32{1, 2, 3, 4}, 2}, &singles), 4, 2)
	equal(t, singles, 1, 2, 3, 4, 1, 2, 3, 4)
	var doubles []float64
	equal(t, write([][]string{{"0.1234567890123"}}, Matrix{[]float32{2}, 1}, &doubles), 2, 2)
	equal(t, doubles, 0.1234567890123, 2, 0.1234567890123, 2)
}
