package typo

import (
	"maps"
	"strings"
	"testing"

	"selfrepair/internal/problem"
)

func TestAPathIsLedToTheFileThatIsThere(t *testing.T) {
	files := map[string]string{
		"package.json":          `{"dependencies": {"kit": "1"}}`,
		"src/main.ts":           "import a from '@/ui/Card.vue'\nimport b from '@/lib/sums'\nimport c from 'kit/sums'\n",
		"src/ui/Card.vue":       "<template />\n",
		"src/lib/sums/index.ts": "export default 1\n",
		"src/App.css":           "",
		"src/pages/Home.scss":   "",
	}
	for typed, want := range map[string]string{
		"../app.css":         "../App.css",
		"./Home.css":         "./Home.scss",
		"@/ui/Card":          "@/ui/Card.vue",
		"@/UI/Card.vue":      "@/ui/Card.vue",
		"../lib/sums.ts":     "../lib/sums",
		"~/lib/sums":         "@/lib/sums",
		"src/lib/sums":       "@/lib/sums",
		"../../ui/Card.vue":  "../ui/Card.vue",
		"./App.css":          "../App.css, doubted",
		"./sums/index":       "../lib/sums/index, doubted",
		"sums":               "",
		"@/ui/Card2.vue":     "",
		"kit/lib/sums":       "",
		"./not/written/sums": "",
	} {
		files := maps.Clone(files)
		files["src/pages/a.ts"] = "import x from '" + typed + "'\n"
		p := newProject(t, files)
		p.reportLast("src/pages/a.ts", "'"+typed+"'", "Cannot find module '"+typed+"' or its corresponding type declarations.")
		got := ""
		if choices, _ := p.propose(t.Context()); len(choices) > 0 {
			if got = strings.Split(p.after(choices[0][0], "src/pages/a.ts"), "'")[1]; !choices[0][0].Concern.Sure() {
				got += ", doubted"
			}
		}
		if got != want {
			t.Errorf("%s became %q, not %q", typed, got, want)
		}
	}
}

func TestOnlyTheDefaultsOwnNameIsImportedAsTheDefault(t *testing.T) {
	for name, want := range map[string]string{"Card": "import Card from './ui'\n", "Header": ""} {
		p := newProject(t, map[string]string{
			"a.ts": "import { " + name + " } from './ui'\n", "ui.ts": "export default function Card() {}\n",
		})
		p.reportLast("a.ts", name, `Module '"./ui"' has no exported member '`+name+`'.`)
		got := ""
		if choices, _ := p.propose(t.Context()); len(choices) > 0 {
			got = p.after(choices[0][0], "a.ts")
		}
		if got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAnImportOfATypeThatIsUsedAsAValueLosesItsMarkAlone(t *testing.T) {
	p := newProject(t, map[string]string{"a.ts": "import type { Dish, Menu } from './b'\nnew Menu()\n"})
	p.reportLast("a.ts", "Menu", "'Menu' cannot be used as a value because it was imported using 'import type'.")
	if got := p.after(p.candidates()[0], "a.ts"); got != "import { type Dish, Menu } from './b'\nnew Menu()\n" {
		t.Error(got)
	}
}

func TestAnApostropheInMarkupIsEscapedAsItself(t *testing.T) {
	p := newProject(t, map[string]string{"a.tsx": "f(<p>It's open</p>)\n"})
	one := p.reportLast("a.tsx", "'", "`'` can be escaped with `&apos;`, `&lsquo;`, `&#39;`, `&rsquo;`.")
	one.Stage, one.Code = problem.Lint, "react/no-unescaped-entities"
	if first := p.candidates()[0]; p.after(first, "a.tsx") != "f(<p>It&apos;s open</p>)\n" || !first.Concern.Sure() {
		t.Errorf("%+v", first)
	}
}

func TestAFenceGoesInEveryLanguage(t *testing.T) {
	for file, code := range map[string]string{"a.py": "print(1)\r\n", "a.go": "package a\n", "A.java": "class A {}\n"} {
		p := newProject(t, map[string]string{file: "\ufeff```" + file[2:] + "\n" + code + "```"})
		p.report(file, 3, 4, "invalid syntax")
		if got := p.after(p.candidates()[0], file); got != "\ufeff"+code {
			t.Errorf("%s: got %q", file, got)
		}
	}
}

func TestAComponentsNameIsRespeltAsAComponentsInBothTags(t *testing.T) {
	const script = "<script>\n\timport Plate from './a'\n\tlet plate, other = plate\n</script>\n<Plate />\n"
	p := newProject(t, map[string]string{"a.svelte": script + "<Palte>\n\tsoup\n</Palte>\n"})
	at := len(script) + 1
	p.report("a.svelte", at, at+len("Palte"), "Cannot find name 'Palte'. Did you mean 'plate'?")
	for _, c := range p.candidates() {
		if got := p.after(c, "a.svelte"); got != script+"<Plate>\n\tsoup\n</Plate>\n" {
			t.Error(got)
		}
	}
}

func TestTheCompilersAdviceIsDoubtedWhereItWouldChangeTheMeaning(t *testing.T) {
	const async = "'await' expressions are only allowed within async functions and at the top levels of modules."
	const constant = "Cannot assign to 'role' because it is a constant."
	for _, c := range []struct {
		text, word, message string
		sure                bool
	}{
		{"const f = (n) => { await g(n) }\n", "await", async, true},
		{"ns.filter((n) => { return await g(n) })\n", "await", async, false},
		{"const role = f()\nrole = 1\n", "role", constant, true},
		{"const role = f()\nif (role = 1) g()\n", "role", constant, false},
		{"\ufeffimport { T } from './b'\n", "T", "'T' is a type and must be imported using a type-only import.", true},
	} {
		p := newProject(t, map[string]string{"a.ts": c.text})
		p.reportLast("a.ts", c.word, c.message)
		if first := p.candidates()[0]; first.Concern.Sure() != c.sure {
			t.Errorf("%q: %+v", c.text, first)
		}
	}
}

func TestAnAttributesLostQuoteGoesBackInItsOwnLine(t *testing.T) {
	const text = "const A = () => (\n  <div\n    id='a\n    className={cn('b c', d)}\n  />\n)\n"
	p := newProject(t, map[string]string{"a.tsx": text})
	p.reportLast("a.tsx", "c'", "')' expected.")
	for _, c := range p.candidates() {
		if got := p.after(c, "a.tsx"); strings.Contains(got, "'className") {
			t.Error(got)
		}
	}
}
