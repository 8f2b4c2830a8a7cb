package typo

import (
	"fmt"
	"strings"
	"testing"

	"selfrepair/internal/patch"
)

func TestAnUnknownNameIsCuredAtTheRightEnd(t *testing.T) {
	for name, c := range map[string]struct {
		text, unknown, want string
		doubted             bool
		// was is the first line before the user's change.
		was string
	}{
		"the use is misspelt": {text: "int total;\nf(total, totla);\n", unknown: "totla",
			want: "totla → total"},
		"the declaration is misspelt": {text: "int totla;\nf(total, total);\n", unknown: "total",
			want: "totla → total"},
		"a nearer name is in use": {
			text: "int tptal, totals;\nf(totals, total, total);\n", unknown: "total", want: "tptal → total"},
		"a parameter has a type's case": {
			text:    "Item first(Item a);\nint f(int Item) {\n    g(item);\n    g(item);\n}\n",
			unknown: "item", want: "Item → item"},
		"a comment has the word": {text: "// The tally.\nint talyl;\nf(tally);\n", unknown: "tally",
			want: "talyl → tally"},
		"the use is the odd one": {text: "// The tally.\nint tally;\nf(talyl);\n", unknown: "talyl",
			want: "talyl → tally"},
		"English shows the use": {text: "int heading;\nf(headnig);\n", unknown: "headnig", want: "headnig → heading"},
		"English shows the other": {
			text: "int wnidow;\nf(window);\n", unknown: "window", want: "wnidow → window"},
		"either may be misspelt": {text: "int trail;\nf(trial);\n", unknown: "trial", doubted: true},
		"a rename to a plural": {
			text: "int rows(void);\nint n = row() + row();\n", unknown: "row", want: "row → rows", doubted: true},
		"a rename beside a like name": {
			text:    "int load_file(void);\nint loan(void);\nint n = loan() + load();\n",
			unknown: "load", want: "load → load_file", doubted: true},
		"the user's own new case": {
			text: "int Total;\nf(total, total);\n", unknown: "total", want: "total → Total", was: "int total;"},
		"a rename to another word": {
			text: "int sum;\nf(total, total);\n", unknown: "total", want: "total → sum", was: "int total;"},
	} {
		p := newProject(t, map[string]string{"a.c": c.text})
		p.reportLast("a.c", c.unknown, "'"+c.unknown+"' undeclared")
		if c.was != "" {
			p.change = patch.Of(patch.Change{Path: "a.c", Before: c.was + c.text[strings.Index(c.text, "\n"):],
				After: c.text})
		}
		first := p.candidates()[0]
		if c.want != "" && first.Titles[0] != c.want || !first.Concern.Sure() != c.doubted ||
			first.FromChange != (c.was != "") {
			t.Errorf("%s: got %q, with %+v", name, first.Titles, first.Evidence)
		}
	}
}

// Both spellings read as English, so only the change can tell.
func TestTheChangeSaysWhichEndWasMisspelt(t *testing.T) {
	const sites = 200
	source := func(declared, used string) string {
		text := "export function " + declared + "() {}\n"
		for i := range sites {
			text += fmt.Sprintf("export const n%d = %s();\n", i, used)
		}
		return text
	}
	meant := source("trail", "trail")
	for unknown, text := range map[string]string{"trial": source("trail", "trial"), "trail": source("trial", "trail")} {
		p := newProject(t, map[string]string{"a.ts": text})
		p.change = patch.Of(patch.Change{Path: "a.ts", Before: meant, After: text})
		for at := strings.Index(text, "\n"); strings.Contains(text[at:], unknown); at++ {
			at += strings.Index(text[at:], unknown)
			p.report("a.ts", at, at+len(unknown), "Cannot find name '"+unknown+"'.")
		}
		first := p.candidates()[0]
		if p.after(first, "a.ts") != meant || len(first.Claims) != sites || !first.Concern.Sure() {
			t.Errorf("for %s: got %q for %d sites, with %+v", unknown, first.Titles, len(first.Claims), first.Evidence)
		}
		if unknown == "trial" && !first.FromChange {
			t.Error("the uses are restored as if the change had no part in it")
		}
	}
}

func TestACureReachesTheUsesThatACompilerPassedOver(t *testing.T) {
	const text = "int total;\nint f(void) {\n    total = 1;\n    g(totla);\n    return totla;\n}\n" +
		"int h(int totla) { return totla; }\n"
	p := newProject(t, map[string]string{"a.c": text})
	at := strings.Index(text, "totla")
	p.report("a.c", at, at+5, "'totla' undeclared")
	if got := p.after(p.candidates()[0], "a.c"); got != strings.Replace(text, "totla", "total", 2) {
		t.Errorf("got %s", got)
	}
}

const cart = `package shop.orders;

import java.util.List;

public class Cart implements Priced {
    Cart() {}

    @Override
    public int price() {
        return List.of().size();
    }
}
`

func TestNamesThatMustAgreeAreRespelt(t *testing.T) {
	const file, other = "src/shop/orders/Cart.java", "src/shop/orders/Priced.java"
	for _, c := range []struct {
		was, typed, message string
		line                int
	}{
		{"shop.orders", "shop.odrers", "cannot find symbol: class Priced", 5},
		{"shop.orders", "Shop.orders", "cannot find symbol: class Priced", 5},
		{"java.util", "java.utl", "package java.utl does not exist", 3},
		{"class Cart", "class Crat", "class Crat is public, should be declared in a file named Crat.java", 5},
		{"Cart()", "cart()", "invalid method declaration; return type required", 6},
		{"price", "prcie", "method does not override or implement a method from a supertype", 8},
		{"price", "Price", "Cart is not abstract and does not override abstract method price() in shop.orders.Priced",
			5},
		{"size", "szie", "cannot find symbol: method szie()", 10},
		{"Override", "override", "cannot find symbol: class override", 8},
	} {
		text := strings.Replace(cart, c.was, c.typed, 1)
		p := newProject(t, map[string]string{file: text,
			other: "package shop.orders;\n\ninterface Priced { int price(); }\n"})
		p.report(file, 0, 0, c.message).SetPosition(text, c.line, 0)
		if p.after(p.candidates()[0], file) != cart {
			t.Errorf("%s is not restored", c.typed)
		}
	}
}
