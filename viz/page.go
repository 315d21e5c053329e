package viz

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"strings"
)

// Page is a report in one HTML file that loads nothing else. All its text is shown as it is written.
type Page struct {
	Title    string
	Facts    []Fact
	Blocks   []Block
	Pictures []Picture
}

// Fact is one line of a page's table.
type Fact struct {
	Name, Value string
}

// Block is preformatted text under a heading.
type Block struct {
	Heading, Text string
}

//go:embed page.html
var pageTemplate string

// Save writes the page, atomically, to a path that ends in .html.
func (p Page) Save(path string) error {
	return save(path, format{".html", htmlType, func() ([]byte, error) { return p.render("document") }})
}

// SimpleRender returns the page and its plain text by media type. Notebooks call it.
func (p Page) SimpleRender() map[string]any {
	body, err := p.render("body")
	if err != nil {
		return map[string]any{textType: err.Error()}
	}
	return map[string]any{textType: p.String(), htmlType: string(body)}
}

// String returns the page as plain text, with a line for each picture.
func (p Page) String() string {
	lines := []string{p.Title}
	for _, fact := range p.Facts {
		lines = append(lines, fact.Name+": "+fact.Value)
	}
	for _, picture := range p.Pictures {
		lines = append(lines, "["+picture.String()+"]")
	}
	for _, block := range p.Blocks {
		lines = append(lines, "", block.Heading, block.Text)
	}
	return strings.Join(lines, "\n")
}

// render runs one part of the template. It is parsed here, to cost nothing at start-up.
func (p Page) render(part string) ([]byte, error) {
	parts, err := template.New("").Funcs(template.FuncMap{"source": imageSource}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	for i, picture := range p.Pictures {
		if len(picture.formats) == 0 {
			return nil, fmt.Errorf("picture %d of the page is blank", i+1)
		}
	}
	var out bytes.Buffer
	err = parts.ExecuteTemplate(&out, part, p)
	return out.Bytes(), err
}

func imageSource(p Picture) (template.URL, error) {
	mediaType, data, err := p.inline()
	return template.URL(dataURL(mediaType, data)), err
}
