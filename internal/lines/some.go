package lines

import (
	"fmt"
	"strings"
)

// Some joins the first few items, and counts the rest.
func Some(items []string, separator string) string {
	if len(items) > 4 {
		items = append(items[:3:3], fmt.Sprintf("and %d more", len(items)-3))
	}
	return strings.Join(items, separator)
}
