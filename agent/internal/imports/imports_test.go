package imports

import (
	"regexp"
	"strings"
	"testing"

	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain/all"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

type files = map[string]string

// edited matches a change in a file's text: «old|new». With «!old|new», a check has called the old text unused.
var edited = regexp.MustCompile(`«(!?)([^|]*)\|([^»]*)»`)

const (
	sure  = policy.Kind(0)
	gate  = "#[cfg(windows)]\n"
	shape = "import { area } from './area';\nexport class Shape { size() { return area(this); } }\n"
)

var cases = []struct {
	name  string
	want  policy.Kind
	files files
}{
	{"a respelt import whose uses stay", policy.BreaksImport,
		files{"a.py": "import «jsno|json»\ndef f(x):\n    return jsno.loads(x)\n"}},
	{"a use in an f-string", policy.BreaksImport, files{"a.py": "«import os\n|»x = f'{os.sep}'\n"}},
	{"a parameter, a keyword and a member of that name", sure,
		files{"a.py": "«import os\n|»def f(a, os=1):\n    return os\nf(1, os=2).os\n"}},
	{"an import that moves into its only user", sure,
		files{"a.py": "«import os\n|»def f():\n«|    import os\n»    return os.sep\n"}},
	{"an import that moves into one of two users", policy.BreaksImport,
		files{"a.py": "«import os\n|»def f():\n«|    import os\n»    return os.sep\ndef g(): return os.name\n"}},
	{"an import that a declaration replaces", sure,
		files{"a.py": "«from b import f\n|def f(): pass\n»f()\n"}},
	{"a name that another module takes from here", policy.Elsewhere,
		files{"p/__init__.py": "", "p/a.py": "«!from os import sep\n|»", "p/b.py": "def f():\n  from .a import sep\n"}},
	{"a name that another module selects", policy.Elsewhere,
		files{"src/p/a.py": "«!import os\n|»", "tests/b.py": "import p.a\nprint(p.a.os)\n"}},
	{"a name that another module takes with a star", policy.Elsewhere,
		files{"a.py": "«!import os\n|»", "b.py": "from a import *\nprint(os)\n"}},
	{"a name that another module imports for itself", sure,
		files{"a.py": "«!import os\n|»", "b.py": "import os\nfrom a import *\nprint(os)\n"}},
	{"a cycle through a third module", policy.BreaksImport, files{"a.py": "«|from b import B\n»class A: pass\n",
		"b.py": "import c\nclass B: pass\n", "c.py": "from a import (\n  A,\n)\n"}},
	{"a cycle through the package", policy.BreaksImport,
		files{"p/__init__.py": "from .a import A\nV = 1\n", "p/a.py": "«|from p import V\n»class A: pass\n"}},
	{"a name that the package has by then", sure,
		files{"p/__init__.py": "V = 1\nfrom .a import A\n", "p/a.py": "«|from p import V\n»class A: pass\n"}},
	{"a cycle for type checking only", sure, files{"a.py": "«|from b import B\n»class A: pass\n",
		"b.py": "if TYPE_CHECKING:\n    from a import A\nclass B: pass\n"}},
	{"a cycle of whole modules", sure,
		files{"a.py": "«|import b\n»def f(): return b.g\n", "b.py": "import a\ndef g(): return a.f\n"}},
	{"a cycle of whole modules with a base class", policy.BreaksImport,
		files{"a.py": "«|import b\n»class A: pass\n", "b.py": "import a\nclass B(a.A): pass\n"}},
	{"a name that its module lacks", policy.BreaksImport, files{"a.py": "«|from b import gone\n»", "b.py": "x = 1\n"}},
	{"a module that registers", policy.Removes,
		files{"a.py": "«!import b\n|»", "b.py": "from web import app\n@app.route('/')\ndef home(): pass\n"}},
	{"a class that its base lists", policy.Removes, files{"a.py": "«!from b import B\n|»",
		"b.py": "from c import C\nclass B(C): pass\n", "c.py": "class C:\n  def __init_subclass__(cls): pass\n"}},
	{"a name in an example", policy.Removes, files{"a.py": "«!import math\n|»'''\n>>> math.pi\n'''\n"}},
	{"a mock's target", policy.Removes, files{"a.py": "«!import time\n|»", "b.py": "patch('a.time')\n"}},
	{"a fixture", policy.Removes,
		files{"a.py": "«!from b import db\n|»", "b.py": "import pytest\n@pytest.fixture\ndef db(): pass\n"}},
	{"a module that only declares", sure,
		files{"a.py": "«!import b\n|»", "b.py": "from dataclasses import dataclass\n@dataclass\nclass B(dict): pass\n"}},
	{"a library's submodule", policy.Removes, files{"a.py": "«!import shop.models\n|»"}},
	{"a slip that a star hides", policy.Guess,
		files{"a.py": "«!from typing import Unuon\n|»from b import *\nx: Union = 1\n"}},
	{"a library", sure, files{"a.py": "«!import requests, os.path\n|»"}},

	{"a use in a template", policy.BreaksImport,
		files{"a.js": "import { «eol|EOL» } from 'os';\nexport const f = () => `${eol}`;\n"}},
	{"a key and a parameter", sure,
		files{"a.js": "«import { a, b } from 'c';\n|»export const f = (x, a) => ({ b: a });\n"}},
	{"a cycle with a base class", policy.BreaksImport, files{"shape.ts": strings.Replace(shape,
		"import { area } from './area';\n", "«|import { area } from './area';\n»", 1),
		"area.ts": "import { Shape } from './shape.js';\nclass Box extends Shape {}\nexport function area() {}\n"}},
	{"a cycle that is used later", sure, files{"shape.ts": shape,
		"area.ts": "«|import { Shape } from './shape';\n»export const area = () => new Shape();\n"}},
	{"a cycle of types", sure, files{"shape.ts": shape,
		"area.ts": "«|import { Shape } from './shape';\n»let last: Shape;\nexport function area() {}\n"}},
	{"a bare import", policy.Removes, files{"a.ts": "«import 'reflect-metadata';\n|»"}},
	{"a bare import that is respelt", sure, files{"a.ts": "import './«stlyes|styles».css';\n"}},
	{"a module that calls", policy.Removes,
		files{"a.js": "«!import b from './b.js';\n|»", "b.js": "customElements.define('x-b', B);\n"}},

	{"a use for another platform", policy.Elsewhere,
		files{"src/lib.rs": "«!use std::env;\n|»" + gate + "fn f<A, B>() { env::args(); }\n"}},
	{"another platform's own import", sure,
		files{"src/lib.rs": "«!use std::env;\n|»" + gate + "fn f() { use std::env; env::args(); }\n"}},
	{"an import that gets its condition", sure,
		files{"src/lib.rs": "«|" + gate + "»use std::env;\n" + gate + "fn f() { env::args(); }\n"}},
	{"another platform's module", policy.Elsewhere, files{"src/lib.rs": "«!use std::env;\n|»" + gate + "mod win;\n",
		"src/win.rs": "use super::*;\nfn f() { env::args(); }\n"}},
	{"a path through this module", policy.Elsewhere, files{"src/lib.rs": "mod a;\nmod b;\n",
		"src/a.rs": "«!pub(crate) use std::env;\n|»", "src/b.rs": gate + "fn f() { crate::a::env::args(); }\n"}},
	{"a trait's methods", policy.Unchecked,
		files{"src/lib.rs": "«!use std::io::Write;\n|»" + gate + "fn f(o: File) { o.flush(); }\n"}},
	{"a type that no build names", sure,
		files{"src/lib.rs": "«!use std::fs::File;\n|»" + gate + "fn f(o: Out) { o.flush(); }\n"}},
	{"a mut for another platform", policy.Elsewhere,
		files{"src/lib.rs": "fn f() {\n    let «!mut v|v» = vec![];\n    " + gate + "    v.push(1);\n}\n"}},
	{"a mut beside another function's", sure,
		files{"src/lib.rs": "fn f() {\n    let «!mut v|v» = 1;\n}\n" + gate + "fn g(v: u8) { v; }\n"}},

	{"a variable under ifdef", policy.Elsewhere,
		files{"a.c": "int f(void) {\n    «!int n|»;\n#ifdef _WIN32\n    n = 1;\n#endif\n}\n"}},
	{"a variable that moves under ifdef", sure,
		files{"a.c": "int f(void) {\n    «!int n|»;\n#ifdef _WIN32\n«|    int n;\n»    n = 1;\n#endif\n}\n"}},
	{"a variable in the branch that is built", sure,
		files{"a.c": "#ifndef _WIN32\nint f(void) {\n    «!int n|»;\n    s.n = 1;\n}\n#endif\n"}},
	{"a constant for another platform", policy.Elsewhere,
		files{"a.go": "package a\n\n«!const limit| »\n", "a_windows.go": "package a\n\nvar _ = limit\n"}},
	{"a blank import", policy.Removes, files{"a.go": "package a\n\n«import _ \"a.test/driver\"\n|»"}},
	{"a decoder without its blank", policy.Removes,
		files{"a.go": "package a\n\n«!import \"image/png\"\n|»var _ = image.Decode\n"}},
	{"a plain unused import", sure, files{"a.go": "package a\n\n«!import \"os\"\n|»"}},
}

func TestWhatAPatchBreaksUnnoticed(t *testing.T) {
	for _, c := range cases {
		for _, end := range []string{"\n", "\r\n"} {
			before, known, changes := files{}, []problem.Problem{}, []patch.Change{}
			for name, text := range c.files {
				if text = lines.WithEnd(text, end); end != "\n" {
					text = lines.BOM + text
				}
				before[name] = edited.ReplaceAllString(text, "$2")
				changes = append(changes,
					patch.Change{Path: name, Before: before[name], After: edited.ReplaceAllString(text, "$3")})
				if m := edited.FindStringSubmatchIndex(text); m != nil && m[3] > m[2] {
					p := problem.Problem{Path: name}
					p.Category = problem.Unused
					if strings.HasSuffix(text[m[4]:m[5]], "\n") {
						p.Category = problem.UnusedImport
					}
					p.SetRange(before[name], m[0], m[0]+m[5]-m[4])
					known = append(known, p)
				}
			}
			got := append(Review(all.Toolchains, treeOf(t, before), known, patch.Of(changes...)), policy.Concern{})
			if got[0].Kind != c.want {
				t.Errorf("%s, with %q: got %+v, want kind %d", c.name, end, got, c.want)
			}
		}
	}
}

func TestUsesFollowARespeltImport(t *testing.T) {
	const text = "import jsno\ndef f(x): return jsno.loads(x.jsno)\ndef g(jsno): return jsno\n"
	tree := treeOf(t, files{"a.py": text})
	edits := WithUses(all.Toolchains, tree)(patch.Edits{"a.py": {{Start: 7, End: 11, New: "json"}}})
	if got, err := patch.Apply(text, edits["a.py"]); got != strings.Replace(text, "jsno", "json", 2) {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func treeOf(t *testing.T, texts files) *shadow.Tree {
	snap, err := shadow.Open(t.TempDir(), testkit.Folder(t, texts), shadow.Options{}).Snapshot(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return snap.With(nil)
}
