package java

import (
	"strings"
	"testing"

	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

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
		{"price", "Price", "shop.orders.Cart is not abstract and does not override abstract method price() in shop.orders.Priced", 5},
		{"size", "szie", "cannot find symbol: method szie()", 10},
		{"Override", "override", "cannot find symbol: class override", 8},
	} {
		text := strings.Replace(cart, c.was, c.typed, 1)
		files := map[string]string{file: text, other: "package shop.orders;\n\ninterface Priced { int price(); }\n"}
		snap, err := shadow.Open(t.TempDir(), testkit.Folder(t, files), shadow.Options{}).Snapshot(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		p := problem.Problem{Path: file, Stage: problem.Build, Message: c.message}
		p.SetPosition(text, c.line, 0)
		choices := propose(t.Context(), rules.Input{Tree: snap.With(nil), Goal: []problem.Problem{p}, Recent: func() patch.Patch { return nil }})
		if len(choices) == 0 || choices[0][0].Patch[0].After != cart {
			t.Errorf("%s is not restored", c.typed)
		}
	}
}
