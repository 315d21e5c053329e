package viz

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gorgonia.org/gorgonia"

	"github.com/dbn/dbn/datasets"
)

var nan = float32(math.NaN())

func matrix(columns int, values ...float32) datasets.Matrix {
	return datasets.Matrix{Values: values, Columns: columns}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func saved(t *testing.T, p interface{ Save(string) error }, name string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := p.Save(path); err != nil {
		t.Fatal(err)
	}
	return must(os.ReadFile(path))
}

func decoded(t *testing.T, p Picture) image.Image {
	t.Helper()
	return must(png.Decode(bytes.NewReader(saved(t, p, "picture.png"))))
}

// texts returns what a picture's SVG says, after checking that it is well formed and has no NaN.
func texts(t *testing.T, p Picture) (found []string) {
	t.Helper()
	svg := saved(t, p, "picture.svg")
	if bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
		t.Errorf("%v has a coordinate that is not finite", p)
	}
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		}
		if text, ok := must(token, err).(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			found = append(found, string(text))
		}
	}
}

func wantTexts(t *testing.T, p Picture, want ...string) {
	t.Helper()
	got := texts(t, p)
	for _, text := range want {
		if !slices.Contains(got, text) {
			t.Errorf("%q is not among %q", text, got)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"<b>": "<b>", "=1+1": "=1+1", "$x$": "$x$", `"&amp;`: `"&amp;`, "数字 цифра": "数字 цифра",
		"a\x00b\nc\xff": "a b c\ufffd",
	} {
		g := gorgonia.NewGraph()
		gorgonia.NewScalar(g, gorgonia.Float32, gorgonia.WithName(text))
		for _, p := range []Picture{
			must(Curves(text, "x", "y", Series{Y: []float64{1, 2}})),
			must(Curves("", "x", "y", Series{Name: text, Y: []float64{1, 2}})),
			must(Histogram("", text, Sample{Values: []float32{1, 2}})),
			must(Confusion("", [][]int{{1}}, []string{text})),
			must(Codes("", matrix(2, 1, 2), []int{0}, []string{text})),
			must(Graph("", g)),
		} {
			wantTexts(t, p, want)
		}
	}
}

func TestBadInputIsAnErrorThatNamesTheCause(t *testing.T) {
	failure := func(_ Picture, err error) error { return err }
	row := matrix(4, 0, 1, 0, 1)
	grid, plot := must(Images("", row, Tile{})), must(Confusion("", [][]int{{1}}, nil))
	for i, c := range []struct {
		err  error
		want string
	}{
		{failure(Images("digits", nil, Tile{})), `"digits": there are no rows`},
		{failure(Images("", (*datasets.Set)(nil), Tile{})), "no rows"},
		{failure(Filters("", datasets.Matrix{}, Tile{})), "no rows"},
		{failure(Images("", row, Tile{Width: 3, Height: 2})), "3×2×1 does not match rows of 4"},
		{failure(Images("", row, Tile{Width: -2, Height: -2})), "does not match"},
		{failure(Images("", row, Tile{Width: 2, Height: 1, Channels: 2})), "1 or 3 channels"},
		{failure(Compare("", Tile{}, row)), "nothing to compare"},
		{failure(Compare("", Tile{}, row, row, matrix(2, 0, 1))), "version 2"},
		{failure(Animate("", nil, 0)), "no frames"},
		{failure(Animate("", []Picture{grid}, 100)), "not 100ns"},
		{failure(Animate("", []Picture{grid, plot}, 0)), "frame 2 is not a grid"},
		{failure(Animate("", []Picture{grid, must(Images("", matrix(1, 0, 1), Tile{}))}, time.Second)), "frame 2 is"},
		{failure(Curves("", "", "")), "finite value"},
		{failure(Curves("", "", "", Series{Y: []float64{math.NaN(), math.Inf(1)}})), "finite value"},
		{failure(Curves("", "", "", Series{Name: "loss", X: []float64{1}, Y: []float64{1, 2}})), `"loss" has 1`},
		{failure(Histogram("", "", Sample{Values: []float32{nan}})), "finite value"},
		{failure(Confusion("", nil, nil)), "no counts"},
		{failure(Confusion("", [][]int{{1, 2}, {}}, nil)), "must have 2 counts"},
		{failure(Confusion("", [][]int{{-1}}, nil)), "negative"},
		{failure(Confusion("", [][]int{{1}}, []string{"a", "b"})), "2 class names"},
		{failure(Codes("", matrix(2, nan, 1), nil, nil)), "NaN"},
		{failure(Codes("", row, []int{0, 0}, []string{"a"})), "2 labels for 1"},
		{failure(Codes("", row, []int{1}, []string{"a"})), "label 1"},
		{failure(Graph("", nil)), "no nodes"},
		{failure(Graph("", gorgonia.NewGraph())), "no nodes"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("case %d: got %v, want %q", i, c.err, c.want)
		}
	}
}

func TestFailedSaveLeavesTheFolderAsItWas(t *testing.T) {
	dir := t.TempDir()
	grid := must(Images("", matrix(1, 1), Tile{}))
	for want, err := range map[string]error{
		"must end in .png":  grid.Save(filepath.Join(dir, "grid.svg")),
		"must end in .html": Page{}.Save(filepath.Join(dir, "page")),
		"absent":            grid.Save(filepath.Join(dir, "absent", "grid.png")),
		"picture is blank":  Picture{}.Save(filepath.Join(dir, "blank.png")),
		"picture 2":         Page{Pictures: []Picture{grid, {}}}.Save(filepath.Join(dir, "page.html")),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestNotebooksGetAPictureAndPlainText(t *testing.T) {
	grid := must(Images("Digits", matrix(1, 1), Tile{}))
	for _, c := range []struct {
		value interface {
			fmt.Stringer
			SimpleRender() map[string]any
		}
		mediaType, want string
	}{
		{grid, pngType, "\x89PNG"},
		{must(Animate("<i>", []Picture{grid}, 0)), htmlType, `alt="&lt;i&gt;`},
		{must(Confusion("", [][]int{{1}}, nil)), htmlType, `<img src="data:image/svg+xml;base64,`},
		{Page{Title: "Run"}, htmlType, "<h1>Run</h1>"},
	} {
		forms := c.value.SimpleRender()
		if forms[textType] != c.value.String() || !strings.Contains(fmt.Sprintf("%s", forms[c.mediaType]), c.want) {
			t.Errorf("%v lacks its text, or %s with %q", c.value, c.mediaType, c.want)
		}
	}
}

func TestPageIsSelfContainedAndEscaped(t *testing.T) {
	const text = `<b>"数字"`
	page := string(saved(t, Page{
		Title:    text,
		Facts:    []Fact{{text, text}},
		Blocks:   []Block{{text, text}},
		Pictures: []Picture{must(Images(text, matrix(1, 1), Tile{})), must(Confusion(text, [][]int{{1}}, nil))},
	}, "page.html"))
	for part, want := range map[string]int{
		"<b>": 0, "&lt;b&gt;&#34;数字&#34;": 10, "src=": 2, `src="data:image/`: 2, "href=": 0, `charset="utf-8"`: 1,
	} {
		if got := strings.Count(page, part); got != want {
			t.Errorf("%s occurs %d times, want %d", part, got, want)
		}
	}
}
