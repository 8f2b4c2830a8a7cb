package patch

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestHundredsOfFixesStayApart(t *testing.T) {
	var text strings.Builder
	for i := range 300 {
		fmt.Fprintf(&text, "func f%d() int {\n\treturn totl\n}\n\n", i)
	}
	c := Change{Before: text.String(), After: "import a\n" + strings.ReplaceAll(text.String(), "totl\n", "0 +\n\t\ttotal\n")}
	if n := len(c.Hunks()); n != 301 {
		t.Errorf("there are %d hunks", n)
	}
	if first, last := c.Shift().Follow(150*4 + 1); first != 150*5+2 || last != first {
		t.Errorf("the middle function went to lines %d to %d", first, last)
	}
}

func TestHunksOfLargeChangesGiveTheNewText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (text string) {
		for range random.IntN(400) {
			text += fmt.Sprintln(random.IntN(300))
		}
		return text + strings.Repeat("end", random.IntN(2))
	}
	for range 50 {
		c := Change{Before: text(), After: text()}
		if got, err := Apply(c.Before, c.Hunks()); got != c.After || err != nil {
			t.Fatalf("from %q to %q, the hunks give %q, %v", c.Before, c.After, got, err)
		}
	}
}
