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

const longestList = 16

// list is abridge, with the count of a list that is cut.
func list(names []string) string {
	if len(names) > longestList {
		return fmt.Sprintf("%s (%d in all)", abridge(names), len(names))
	}
	return abridge(names)
}

// abridge quotes names, leaving out the middle of a long list.
func abridge(names []string) string {
	if len(names) > longestList {
		return abridge(names[:longestList/2]) + ", … " + abridge(names[len(names)-2:])
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%.60q", name)
	}
	return strings.Join(quoted, ", ")
}
