package datasets

import (
	"fmt"
	"strings"
)

// count spells "1 row" or "2 rows".
func count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// list quotes names, leaving out the middle of a long list.
func list(names []string) string {
	const most = 16
	if len(names) > most {
		return fmt.Sprintf("%s, … %s (%d in all)", list(names[:most/2]), list(names[len(names)-2:]), len(names))
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%.60q", name)
	}
	return strings.Join(quoted, ", ")
}
