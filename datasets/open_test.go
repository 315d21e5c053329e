package datasets

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func openText(content string, settings OpenSettings) (*Table, error) {
	settings.Stdin = strings.NewReader(content)
	table, _, err := Open(context.Background(), "-", settings)
	return table, err
}

func table(t testing.TB, content string, labels ...string) *Table {
	t.Helper()
	table, err := openText(content, OpenSettings{Labels: labels})
	check(t, err)
	return table
}

// cells spells a table as "name name|cell cell|…".
func cells(t *Table) string {
	var names []string
	for _, column := range t.grid.Columns {
		names = append(names, column.Name)
	}
	lines := []string{strings.Join(names, " ")}
	for r := range t.Len() {
		row, texts := t.row(r), make([]string, len(names))
		for column := range texts {
			texts[column] = row.Text(column)
		}
		lines = append(lines, strings.Join(texts, " "))
	}
	return strings.Join(lines, "|")
}

func npyFile(descr, order, shape string, data any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, order, shape)
	var byteOrder binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		byteOrder = binary.BigEndian
	}
	file, err := binary.Append([]byte("\x93NUMPY\x01\x00"+string(rune(len(header)))+"\x00"+header), byteOrder, data)
	if err != nil {
		panic(err)
	}
	return string(file)
}

func npzFile(t testing.TB, arrays map[string]string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range arrays {
		w, err := archive.Create(name + ".npy")
		check(t, err)
		_, err = w.Write([]byte(content))
		check(t, err)
	}
	check(t, archive.Close())
	return file.String()
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const plain = "a,b,c\n1.5,2000,né\n-3,4,y\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	check(t, err)
	for name, content := range map[string]string{
		"plain":          plain,
		"gzip":           gzipped(t, plain),
		"utf-16":         utf16,
		"mark and CRLF":  "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(plain, "\n", "\r"),
		"tabs":           strings.ReplaceAll(plain, ",", "\t"),
		"spaces":         "a  b  c\n 1.5 2000 né\n-3   4 y",
		"decimal commas": "a;b;c\n1,5;2.000;né\n-3;4;y\n",
		"decorated":      "a,b,c\n150%,\"$2,000\",ne\u0301\n−3,4e0,y\n",
		"padded quotes":  `"a" , "b" , "c"` + "\n" + ` "1.5" , 2000 , "né" ` + "\n-3,4,y",
		"title":          "Sales, 2024\n\n" + plain,
		"padded title":   "Sales,,\n,,\n" + plain + ",,\n\n",
		"trailing comma": strings.ReplaceAll(plain, "\n", ",\n"),
		"numpy header":   "# " + plain,
	} {
		table, err := openText(content, OpenSettings{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := cells(table); got != "a b c|1.5 2000 né|-3 4 y" {
			t.Errorf("%s: read %q", name, got)
		}
	}
}

func TestOtherLayouts(t *testing.T) {
	for content, want := range map[string]string{
		"1,2,a\n3,NA,b\n":                           "x1 x2 x3|1 2 a|3  b",
		"1,5;2\n3,5;4\n":                            "x1 x2|1.5 2|3.5 4",
		"a,p\nb,q\na,q\n":                           "x1 x2|a p|b q|a q",
		"0,1,2\n.5,1,1\n":                           "0 1 2|0.5 1 1",
		",a,a\n0,1,2\n":                             "x1 a a.1|0 1 2",
		"a,b\n\"1\",5,6\n\"2\",7,8\n":               "index a b|1 5 6|2 7 8",
		"v\n1\n2\n":                                 "v|1|2",
		"a,b\n1,\"x,\n\"\"y\"\"\"\n":                "a b|1 x,\n\"y\"",
		"t,ms\n1970-01-02T01:00+01,1700000000123\n": "t ms|86400 1700000000123",
		"t,v\n12:30,1\n13:45,2\n":                   "t v|12:30 1|13:45 2",
		"+1 3:2 1:.5 # note\n-1\n":                  "x1 x2 x3 label|0.5 0 2 +1|0 0 0 -1",
		"7 qid:1 0:1 1:2\n":                         "x0 x1 label|1 2 7",

		npyFile(">f4", "True", "2, 3", []float32{0, 3, 1, 4, 2, 5}):     "x1 x2 x3|0 1 2|3 4 5",
		npyFile("|u1", "True", "1, 2, 3", []byte{0, 3, 1, 4, 2, 5}):     "x1 x2 x3 x4 x5 x6|0 1 2 3 4 5",
		npyFile("<f8", "False", "2L,", []float64{1, math.NaN()}):        "x1|1|",
		npyFile("<f2", "False", "1, 2", []uint16{0x3e00, 0xc000}):       "x1 x2|1.5 -2",
		npyFile("<i8", "False", "1, 2", []int64{-1, 1_700_000_000_123}): "x1 x2|-1 1700000000123",
		"\x00\x00\x08\x02\x00\x00\x00\x01\x00\x00\x00\x02" + "\x07\xff": "x1 x2|7 255",
	} {
		equal(t, []string{cells(table(t, content))}, want)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"":                                     "empty",
		"a,b\n":                                "no rows",
		"a,b\n1,caf\xe9\n":                     "line 2 is not UTF-8 text: name its encoding, such as --encoding",
		"a,b\n1,2\n3,4\n5\n":                   "line 4 has only 1",
		"a,b\n1,2\n3,4\n5,6,7\n":               "line 4 has 3 cells",
		"a,b\n1,2\n3,\"4\n5,6\n":               "line 3: the quote",
		"a\tb\n1,234\t2\n":                     "--decimal comma",
		"1 1:1\n1 1:2\n0 1:x\n":                `line 3: "1:x"`,
		"1 1:1 1:2\n":                          "twice",
		"1 99999999:1\n":                       "limit",
		gzipped(t, "a,b\n1,2\n3,4\n")[:25]:     "cut short",
		npzFile(t, map[string]string{"x": ""}): "corrupt",

		npyFile("<f4", "False", "2000000, 1000", []float32{1}): "cut short",
		npyFile("<f4", "False", "1, 99999999", []float32{1}):   "1 to 2097152 values",
		npyFile("<f4", "False", "1,", []float32{1, 2}):         "holds more",
		npyFile("|O", "False", "1,", []byte{1}):                "astype",
		npyFile("<f8", "False", "1,", []float64{math.Inf(1)}):  "row 1, column 1",
	} {
		_, err := openText(content, OpenSettings{})
		mentions(t, err, "standard input", want)
	}
	_, err := openText("a,b\n1,2\n", OpenSettings{Labels: []string{"c"}})
	mentions(t, err, "--label", `"c"`, `"a", "b"`)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Open(ctx, "bars", OpenSettings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}

func TestGuessesAboutTheLayoutAreNoted(t *testing.T) {
	for content, want := range map[string]string{
		"1,2\n3,4":                         "--header true",
		"a;b\n1,5;2":                       "--decimal point",
		"a,b\n1,x\n2,\"y\n3,y\n4,z\"\n5,x": "lines 3 to 5",
		"a\n1\n\"\"\n2":                    "skipped: 1",
	} {
		mentions(t, asError(table(t, content).notes), want)
	}
}

func TestSettingsOverrideTheGuesses(t *testing.T) {
	table, err := openText("1\t2\n1,234\tcaf\xe9\n", OpenSettings{Encoding: "latin1", Header: new(true), Decimal: "comma"})
	check(t, err)
	equal(t, []string{cells(table)}, "1 2|1.234 café")
}

func TestArchiveWithTwoParts(t *testing.T) {
	file := npzFile(t, map[string]string{
		"x_train": npyFile("<i2", "False", "2, 1", []int16{1, 2}),
		"y_train": npyFile("<U2", "False", "2,", []rune("noé\x00")),
		"X_test":  npyFile("<i2", "False", "1, 1", []int16{3}),
	})
	train, test, err := Open(t.Context(), "-", OpenSettings{Stdin: strings.NewReader(file)})
	check(t, err)
	equal(t, []string{cells(train), cells(test)}, "x1 label|1 no|2 é", "x1|3")
}

func TestImageFolder(t *testing.T) {
	folder := t.TempDir()
	save := func(name string, width int, c color.Color) {
		picture := image.NewNRGBA(image.Rect(0, 0, width, 1))
		picture.Set(0, 0, c)
		var file bytes.Buffer
		path := filepath.Join(folder, name)
		check(t, errors.Join(png.Encode(&file, picture), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, file.Bytes(), 0o644)))
	}
	save("train/dog/1.png", 1, color.NRGBA{255, 0, 51, 255})
	save("train/cat/1.png", 1, color.Transparent)
	save("train/cat/.hidden.png", 5, color.Black)
	save("test/dog/2.png", 1, color.Black)

	train, test, err := Open(t.Context(), folder, OpenSettings{})
	check(t, err)
	equal(t, []string{cells(test)}, "x1 x2 x3 label file|0 0 0 dog dog/2.png")
	set, _ := fitAndEncode(t, train, FitSettings{})
	equal(t, Collect(set).Values, 1, 1, 1, 1, 0, 0.2)
	equal(t, set.Classes, "cat", "dog")
	equal(t, set.Schema.Image, 1, 1, 3)

	save("test/dog/3.png", 2, color.Black)
	_, _, err = Open(t.Context(), folder, OpenSettings{})
	mentions(t, err, "dog/3.png", "2 × 1")
}
