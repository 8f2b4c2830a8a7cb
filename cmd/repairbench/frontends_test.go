package main

import (
	"strings"
	"testing"
)

func TestEachSlipOfAFrontEndChangesItsOwnPart(t *testing.T) {
	const text = "import Card from './Card'\nimport type { Dish } from 'menu'\n" +
		"const A = (dish: Dish) => (\n  <main className=\"a\">\n    <Card of={dish} />\n  </main>\n)\n"
	gone := map[string]string{
		"missing closing tag": "</main>", "attribute as in HTML": "className", "misspelt name in markup": "{dish}",
		"default or named import": "import Card", "type-only import": "import type", "import path": "'./Card'",
	}
	for _, k := range frontEndKinds {
		l := languageNamed("typescript")
		broken := newMaker(l, tree{"a.tsx": text}, 1).next(k).broken["a.tsx"]
		if broken == "" || l.essence(broken) == l.essence(text) || gone[k.name] != "" && strings.Contains(broken, gone[k.name]) {
			t.Errorf("%s made %q", k.name, broken)
		}
		if newMaker(l, tree{"a.ts": text}, 1).next(k).broken != nil {
			t.Errorf("%s was put into a project with no front end", k.name)
		}
	}
}
