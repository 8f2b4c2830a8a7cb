package model

import (
	"encoding/json"
	"fmt"
	"strings"

	"selfrepair/agent/internal/lex"
)

// cost is the size of text on the wire.
func cost(text string) int {
	data, _ := json.Marshal(text)
	return len(data)
}

func namesIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !lex.IsName(r) })
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

func firstOf[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// count writes "1 site" or "2 sites".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
