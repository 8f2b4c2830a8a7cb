package cart

import "testing"

func TestReceipt(t *testing.T) {
	got := Receipt([]Item{{"tea", 350, 2}, {"scone", 275, 1}})
	if want := "tea, scone: 975"; got != want {
		t.Errorf("Receipt = %q, want %q", got, want)
	}
}
