package patch

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func randomText(r *rand.Rand) string {
	pieces := []string{"a", "b", "\n", "\n", "\r\n", "\r", "é", "è", "😀", "😁", "\xe9", "\ufeff"}
	var out strings.Builder
	for range r.IntN(12) {
		out.WriteString(pieces[r.IntN(len(pieces))])
	}
	return out.String()
}

func holding(text string) func(string) (string, bool) {
	return func(string) (string, bool) { return text, true }
}

func stored(t *testing.T, p Patch) (sealed Sealed) {
	data, err := json.Marshal(p.Seal())
	if err != nil || json.Unmarshal(data, &sealed) != nil {
		t.Fatalf("cannot store %#v", p)
	}
	return sealed
}

func TestRandomChanges(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		c := Change{Path: "f", Before: randomText(r), After: randomText(r)}
		if got, err := Apply(c.Before, c.Edits()); err != nil || got != c.After {
			t.Fatalf("the edits of %#v give %q, %v", c, got, err)
		}
		for _, e := range c.Edits() {
			for _, at := range []int{e.Start, e.End} {
				head, tail := c.Before[:at], c.Before[at:]
				if strings.HasSuffix(head, "\r") && strings.HasPrefix(tail, "\n") || utf8.ValidString(c.Before) && !utf8.ValidString(head) {
					t.Fatalf("%#v of %#v has no position in an editor", e, c)
				}
			}
		}
		p := Of(c)
		if left := p.Then(p.Inverse()); len(left) > 0 {
			t.Fatalf("%#v and its inverse leave %#v", c, left)
		}
		if opened, conflict := stored(t, p).Open(holding(c.Before)); !slices.Equal(opened, p) {
			t.Fatalf("%#v opens as %#v, %q", c, opened, conflict)
		}
		// On any other text, carrying must at least start from that text.
		other := randomText(r)
		if carried, _ := stored(t, p).Open(holding(other)); len(carried) > 0 && (carried[0].Before != other || strings.Contains(carried[0].After, "\x00")) {
			t.Fatalf("%#v opens on %q as %#v", c, other, carried)
		}
	}
}

func TestEditsAreAsSmallAsTheChange(t *testing.T) {
	got := Change{Before: "😀 cat\nsame\ndog\n", After: "😀 cut\nsame\ndogs\n"}.Edits()
	if want := []Edit{{6, 7, "u"}, {17, 17, "s"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestApplyRefuses(t *testing.T) {
	for _, edits := range [][]Edit{{{0, 2, ""}, {1, 3, ""}}, {{2, 9, ""}}, {{-1, 0, ""}}, {{2, 1, ""}}} {
		if got, err := Apply("abc", edits); err == nil {
			t.Errorf("%v gave %q", edits, got)
		}
	}
}

func TestCarry(t *testing.T) {
	p := Of(Change{Path: "f", Before: "a\nb\nc\n", After: "a\nB\nc\n"})
	for now, want := range map[string]string{
		"top\na\nb\nc\n": "top\na\nB\nc\n",
		"A\nb\nC\n":      "A\nB\nC\n",
		"b\n":            "B\n",
		"a\nb\nnew\nc\n": "a\nB\nnew\nc\n",
		"a\nbb\nc\n":     "",
		"a\nc\n":         "",
	} {
		for name, carry := range map[string]func(func(string) (string, bool)) (Patch, string){"plain": p.Carry, "sealed": stored(t, p).Open} {
			got, conflict := carry(holding(now))
			if want == "" && conflict != "f" || want != "" && !slices.Equal(got, Patch{{Path: "f", Before: now, After: want}}) {
				t.Errorf("%s, onto %q: %#v, %q", name, now, got, conflict)
			}
		}
	}
	if _, conflict := Of(Change{Path: "f", After: "new", Created: true}).Carry(holding("theirs")); conflict != "f" {
		t.Error("a new file replaced the user's")
	}
}

// Typing in other lines never conflicts, and gives what the two edits give in either order.
func TestCarryOverRandomTyping(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		var before, ours, theirs, both string
		eol := []string{"\n", "\r\n"}[r.IntN(2)]
		for i := range r.IntN(8) {
			line := fmt.Sprint("line é", i, eol)
			// The line is deleted, changed, split in two or followed by a new one.
			edited := []string{"", "😀" + line, fmt.Sprint("li", i, eol, "ne", i, eol), fmt.Sprint(line, "new", i, eol)}[r.IntN(4)]
			versions := [][3]string{{line, line, line}, {edited, line, edited}, {line, edited, edited}}[r.IntN(3)]
			gap := fmt.Sprint("gap", i, eol)
			before, ours, theirs, both = before+line+gap, ours+versions[0]+gap, theirs+versions[1]+gap, both+versions[2]+gap
		}
		p := Of(Change{Path: "f", Before: before, After: ours})
		want := Of(Change{Path: "f", Before: theirs, After: both})
		for name, carry := range map[string]func(func(string) (string, bool)) (Patch, string){"plain": p.Carry, "sealed": stored(t, p).Open} {
			if got, conflict := carry(holding(theirs)); conflict != "" || !slices.Equal(got, want) {
				t.Fatalf("%s: %#v onto %q gives %#v, %q", name, p, theirs, got, conflict)
			}
		}
		if undone, _ := p.Inverse().Carry(holding(both)); !slices.Equal(undone, want.Inverse()) {
			t.Fatalf("undoing %#v in %q gives %#v", p, both, undone)
		}
	}
}

func TestTheDiffOfManySmallFixesShowsOnlyThem(t *testing.T) {
	var before, after strings.Builder
	for i := range 300 {
		fmt.Fprintf(&before, "func f%d() {\n\treturn slip\n}\n", i)
		fmt.Fprintf(&after, "func f%d() {\n\treturn fix\n}\n", i)
	}
	if diff := Of(Change{Path: "a", Before: before.String(), After: after.String()}).Diff(); strings.Count(diff, "\n-") != 300 {
		t.Errorf("the diff removes %d lines", strings.Count(diff, "\n-"))
	}
}

func TestADeletionOfRepeatedLinesIsOneHunk(t *testing.T) {
	const tail = "check\nend\n"
	c := Change{Before: "a\n" + tail + "b\n" + tail + "c\nx\n" + tail + "d\ny\nend\nz\n", After: "a\n" + tail + "z\n"}
	if got, _ := Apply(c.Before, c.Hunks()); got != c.After || len(c.Hunks()) != 1 {
		t.Errorf("got %v", c.Hunks())
	}
}
