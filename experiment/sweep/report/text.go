package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"
)

// String gives the report's tables as plain text.
func (r *Report) String() string {
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	line := func(cells ...string) { _, _ = fmt.Fprintln(columns, join(cells, oneLine, "\t")) } // a Builder never fails
	for _, t := range r.tables() {
		line(t.Heading)
		line(t.Header...)
		for _, cells := range t.Cells {
			line(cells...)
		}
		for _, note := range t.Notes {
			line(note)
		}
		line()
	}
	_ = columns.Flush()
	return strings.TrimSpace(out.String())
}

func (r *Report) markdown() ([]byte, error) {
	lines := []string{"# " + markdownText(r.title)}
	for _, t := range r.tables() {
		lines = append(lines, "", "## "+markdownText(t.Heading), "")
		for _, cells := range slices.Concat([][]string{t.Header, slices.Repeat([]string{"---"}, len(t.Header))}, t.Cells) {
			lines = append(lines, "| "+join(cells, markdownText, " | ")+" |")
		}
		if len(t.Notes) > 0 {
			lines = append(lines, "", join(t.Notes, markdownText, "\n"))
		}
	}
	return []byte(strings.Join(lines, "\n") + "\n"), nil
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$]")

func markdownText(text string) string { return markup.ReplaceAllString(oneLine(text), `\$0`) }

// oneLine keeps text from breaking a table, or from steering a terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func join(cells []string, escape func(string) string, separator string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = escape(cell)
	}
	return strings.Join(escaped, separator)
}
