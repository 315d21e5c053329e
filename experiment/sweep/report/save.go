package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
)

//go:embed page.html
var pageTemplate string

// Save writes report.html, report.md, report.csv and trials.csv to a folder, each atomically.
func (r *Report) Save(dir string) error {
	for name, render := range map[string]func() ([]byte, error){
		"report.html": r.html, "report.md": r.markdown, "report.csv": r.settingsCSV, "trials.csv": r.trialsCSV,
	} {
		path := filepath.Join(dir, name)
		text, err := render()
		if err == nil {
			err = atomicwriter.WriteFile(path, text, 0o644)
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", path, err)
		}
	}
	return nil
}

func (r *Report) html() ([]byte, error) {
	page, err := template.New("").Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	pictures, err := r.Curves()
	if err != nil {
		return nil, err
	}
	var images []template.HTML
	for _, picture := range pictures {
		image, ok := picture.SimpleRender()["text/html"].(string)
		if !ok {
			return nil, fmt.Errorf("cannot draw %v", picture)
		}
		images = append(images, template.HTML(image)) // viz has escaped its text
	}
	var out bytes.Buffer
	err = page.Execute(&out, map[string]any{
		"Title": r.title, "Tables": r.tables(), "Images": images, "Plotted": len(r.plotted()), "Settings": len(r.Rows),
	})
	return out.Bytes(), err
}
