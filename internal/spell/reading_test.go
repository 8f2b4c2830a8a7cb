package spell

import (
	"slices"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	known := func(word string) bool { return word == "wdg" }
	for want, pairs := range map[Reading]string{
		Typo: `totl/total form/from userId/userID is_empty/isEmpty getValie/getValue gtValue/getValue itemss/items
			validete/validate tString/toString indez/index gröe/größe __init_/__init__`,
		Unclear: `user/users users/user stat/start _send/send lfrob/ffrob aclose/close wdg/wdgt gat/gut`,
		OwnName: `unsubscribe/subscribe decode/encode MaxY/MaxX MaxZ/MaxX xpos/ypos address2/address1 u8/u16
			unfrob/frob getattr/setattr loadUser/loanUser is_lower/is_lover wdg/wag sendAll/send`,
	} {
		for pair := range strings.FieldsSeq(pairs) {
			typed, meant, _ := strings.Cut(pair, "/")
			if got := Read(typed, meant, known); got != want {
				t.Errorf("%s reads as %d, not %d", pair, got, want)
			}
		}
	}
}

func TestTheWordsCanBeSearched(t *testing.T) {
	if !slices.IsSorted(english()) {
		t.Error("words.txt is not in order")
	}
}
