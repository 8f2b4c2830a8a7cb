package main

import (
	"strings"
	"testing"
)

func TestImportsAreComparedByWhatTheyBind(t *testing.T) {
	for _, c := range []struct {
		language, a, b string
		same           bool
	}{
		{"rust", "use a::{self, X};", "use a::X;\nuse a;", true},
		{"rust", "use a::{\n    b::{self as c, Y},\n    X,\n};", "use a::b as c;\nuse a::X;\nuse a::b::Y;", true},
		{"rust", "use a::{self, X};", "use a::X;", false},
		{"rust", "use a::X;\nuse b::Y;", "use a::Y;\nuse b::X;", false},
		{"rust", "use a::*;", "use a;", false},
		{"rust", "#[cfg(unix)]\nuse a::X;\nuse b::Y;", "#[cfg(unix)]\nuse b::Y;\nuse a::X;", false},
		{"python", "from a import (\n    x,  # why\n    y as z,\n)", "from a import y as z\nfrom a import x", true},
		{"python", "import a, b", "import b\nimport a", true},
		{"python", "from a import x\nfrom b import y", "from a import y\nfrom b import x", false},
		{"python", "from .a import x", "from a import x", false},
		{"python", "import a.b", "from a import b", false},
		{"typescript", "import d, {\n  x,\n  type Y,\n} from './a';", "import type { Y } from \"./a\"\nimport { x } from './a'\nimport d from './a'", true},
		{"typescript", "import { x } from './a'", "import x from './a'", false},
		{"typescript", "import { x } from './a'", "import type { x } from './a'", false},
		{"typescript", "import { x } from './a'", "import { x } from './index'", false},
		{"typescript", "import { x as y } from './a'", "import { y as x } from './a'", false},
		{"typescript", "import {} from './a'", "", false},
		{"go", "import (\n\tx \"a\"\n\t\"b\"\n)", "import \"b\"\nimport x \"a\"", true},
		{"go", "import (\n\tx \"a\"\n\t\"b\"\n)", "import \"a\"\nimport x \"b\"", false},
		{"java", "import a.X;\nimport b.Y;", "import b.X;\nimport a.Y;", false},
	} {
		l := languageNamed(c.language)
		if same := l.essence(c.a+"\n") == l.essence(c.b+"\n"); same != c.same {
			t.Errorf("%q and %q: same is %t", c.a, c.b, same)
		}
	}
}

func TestEachLanguageGetsImportAndQualifierSlips(t *testing.T) {
	for name, files := range map[string]tree{
		"typescript": {"a.ts": "import {\n  one,\n  two,\n} from './other';\nawait one(two);\n", "other.ts": "export const spare = 1;\n"},
		"python":     {"a.py": "from other import (\n    one,\n    two,\n)\nasync def f():\n    await one(two)\n"},
		"rust":       {"a.rs": "use other::{\n    one,\n    two,\n};\nfn f() { one(&two) }\n"},
		"java":       {"A.java": "import java.util.List;\nclass A { List<A> all; }\n"},
	} {
		m := newMaker(languageNamed(name), files, 1)
		for _, k := range singleKinds {
			if !strings.Contains(k.name, "import") && (!strings.Contains(k.name, "await") || m.qualifiers == nil) {
				continue
			}
			b := m.next(k)
			if b.broken == nil {
				t.Errorf("%s has no %s", name, k.name)
			}
			for file, text := range b.broken {
				if m.essence(text) == m.essence(files[file]) {
					t.Errorf("%s: %s counts as restored untouched:\n%s", name, k.name, text)
				}
			}
		}
	}
}
