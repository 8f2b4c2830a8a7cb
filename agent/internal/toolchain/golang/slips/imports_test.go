package slips

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"testing"

	"golang.org/x/mod/modfile"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
)

const clause = "package p\n\n"

func parsed(t *testing.T, text string) *version {
	file, err := parser.ParseFile(token.NewFileSet(), "a.go", text, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	return &version{world: &world{mod: &modfile.File{Module: &modfile.Module{}}}, File: &rules.File{Text: text},
		file: file}
}

// Each case is read both ways: adding the import gives with, and removing it gives without.
func TestImportsAreLaidOutAsGofmtWould(t *testing.T) {
	for _, c := range []struct{ path, without, with string }{
		{"io", "var A int\n", "import \"io\"\n\nvar A int\n"},
		{"io", "import (\n\t\"fmt\"\n\t\"os\"\n)\n", "import (\n\t\"fmt\"\n\t\"io\"\n\t\"os\"\n)\n"},
		{"io", "import (\n\t// why\n\t_ \"os\"\n)\n", "import (\n\t\"io\"\n\t// why\n\t_ \"os\"\n)\n"},
		{"io", "import (\n\t\"example.com/x\"\n)\n", "import (\n\t\"io\"\n\n\t\"example.com/x\"\n)\n"},
		{"example.com/x", "import (\n\t\"io\" // why\n)\n", "import (\n\t\"io\" // why\n\n\t\"example.com/x\"\n)\n"},
		{"io", "// int a;\nimport \"C\"\n", "import \"io\"\n\n// int a;\nimport \"C\"\n"},
	} {
		without, with := parsed(t, clause+c.without), parsed(t, clause+c.with)
		if got, err := patch.Apply(without.Text, without.addition(strconv.Quote(c.path), c.path)); got != with.Text {
			t.Errorf("adding gave %q, %v, want %q", got, err, with.Text)
		}
		var added *ast.ImportSpec
		for _, spec := range with.file.Imports {
			if unquote(spec) == c.path {
				added = spec
			}
		}
		if got, err := patch.Apply(with.Text, []patch.Edit{with.removal(added)}); got != without.Text {
			t.Errorf("removing gave %q, %v, want %q", got, err, without.Text)
		}
	}
}

func TestInternalPackagesStayInternal(t *testing.T) {
	for c, want := range map[[2]string]bool{
		{"m/internal/x", "m"}: true, {"m/a/internal", "m/a/b"}: true, {"m/internals", "n"}: true,
		{"m/a/internal/x", "m/ab"}: false, {"internal/abi", "m"}: false,
	} {
		if visible(c[0], c[1]) != want {
			t.Errorf("visible(%q, %q) is not %t", c[0], c[1], want)
		}
	}
}
