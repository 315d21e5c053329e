// Package cell reads what people type in one cell of a table: a number, a date, or nothing.
package cell

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"time"
)

// Marks are the ways to write a missing cell.
var Marks = []string{"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NaT", "null", "NULL", `\N`}

// Mark returns the place of trimmed text among the Marks, or -1.
func Mark(text []byte) int { return slices.Index(Marks, string(text)) }

// Missing reports whether trimmed text stands for no value.
func Missing(text []byte) bool { return Mark(text) >= 0 }

// Time reads a date written year first, with or without a time of day and a zone, as seconds
// since 1970. A time with no zone is UTC.
func Time(text []byte) (seconds float64, ok bool) {
	const date, minutes = len("2006-01-02"), len("2006-01-02 15:04")
	if len(text) < date || text[4] != text[7] || text[4] != '-' && text[4] != '/' {
		return 0, false
	}
	text = bytes.TrimSuffix(text, []byte(" UTC"))
	layout := strings.ReplaceAll("2006-01-02", "-", string(text[4]))
	if len(text) >= minutes {
		if text[date] != 'T' && text[date] != ' ' {
			return 0, false
		}
		layout += string(text[date]) + "15:04"
		rest := text[minutes:]
		if bytes.HasPrefix(rest, []byte(":")) {
			layout += ":05"
		}
		if zone := bytes.IndexAny(rest, "Z+-"); zone >= 0 {
			layout += zoneLayout(rest[zone:])
		}
	}
	t, err := time.Parse(layout, string(text))
	return float64(t.Unix()) + float64(t.Nanosecond())/1e9, err == nil
}

func zoneLayout(zone []byte) string {
	switch len(zone) {
	case len("+01"):
		return "Z07"
	case len("+0100"):
		return "Z0700"
	}
	return "Z07:00"
}

// FormatTime writes seconds since 1970 in UTC, to the second.
func FormatTime(seconds float64) string {
	text := time.Unix(int64(math.Round(seconds)), 0).UTC().Format(time.DateTime)
	return strings.TrimSuffix(text, " 00:00:00")
}
