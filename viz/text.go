package viz

import (
	"fmt"
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// The longest texts that are drawn, in characters.
const (
	maxTitle = 90
	maxName  = 32
)

// sans is the font of every drawing. Its handler is the plain one, so "$x$" is never read as LaTeX.
func sans(size vg.Length, colour color.Color) text.Style {
	return text.Style{
		Color:   colour,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: text.Plain{Fonts: font.DefaultCache},
	}
}

func centred(style text.Style) text.Style {
	style.XAlign, style.YAlign = text.XCenter, text.YCenter
	return style
}

// restyle gives one of gonum's texts our font, and leaves its alignment alone.
func restyle(style *text.Style, size vg.Length) {
	ours := sans(size, ink)
	style.Color, style.Font, style.Handler = ours.Color, ours.Font, ours.Handler
}

// textWidth is the room to leave for text. It allows for a viewer that falls back on a wider font,
// as each does for East Asian characters.
func textWidth(style text.Style, s string) vg.Length {
	width := style.Width(s) * 1.2
	for _, r := range s {
		if r >= '\u2e80' {
			width += style.Font.Size * 0.65
		}
	}
	return width
}

// oneLine fits a user's text on a line of at most limit characters, all of them legal in XML.
func oneLine(s string, limit int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\ufffe' || r == '\uffff' {
			return ' '
		}
		return r
	}, s))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

// count returns "1 filter" or "2 filters".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// firstOf is count, but says so when some were left out.
func firstOf(shown, all int, noun string) string {
	if shown < all {
		return fmt.Sprintf("the first %d of %s", shown, count(all, noun))
	}
	return count(all, noun)
}
