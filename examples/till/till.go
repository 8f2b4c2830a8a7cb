package till

import (
	"context"
	"fmt"
)

// Close books the day's sales, and returns their total.
func Close(ctx context.Context, sales []int) (int, error) {
	var day []Entry
	for _, sale := range sales {
		day = append(day, Entry{Memo: "sale", Cents: sale})
	}
	total := Sum(day)
	return total, ctx.Err()
}

// Receipt shows one entry.
func Receipt(e Entry) string { return fmt.Sprintf("%s: %d", e.Memo, e.Cents) }
