// Package cart is broken on purpose. It has three slips for selfrepair to find:
// a missing import, an unused one, and a misspelt field.
package cart

import (
	"fmt"
	"os"
)

// An Item is one line of a cart. Its price is in cents.
type Item struct {
	Name     string
	Price    int
	Quantity int
}

// Total returns what the items cost, in cents.
func Total(items []Item) int {
	total := 0
	for _, item := range items {
		total += item.Price * item.Quantty
	}
	return total
}

// Receipt lists the items and their total.
func Receipt(items []Item) string {
	var names []string
	for _, item := range items {
		names = append(names, item.Name)
	}
	return fmt.Sprintf("%s: %d", strings.Join(names, ", "), Total(items))
}
