package golang

import (
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
)

// fileImports lists only what a file imports. The compiler says all else, and no other file sees those names.
func fileImports(tree *shadow.Tree, f *rules.File) toolchain.Module {
	m := toolchain.Module{Compiled: true}
	head, _ := parser.ParseFile(token.NewFileSet(), f.Path, f.Text, parser.ImportsOnly|parser.SkipObjectResolution)
	for _, spec := range head.Imports {
		source := strings.Trim(spec.Path.Value, "\"`")
		name := path.Base(source)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		m.Imports = append(m.Imports, toolchain.Import{Source: source, At: int(spec.Pos() - head.FileStart),
			ForEffect: func() bool {
				return name == "_" || !strings.Contains(f.Text, name+".") && registers(tree, f.Text, source)
			}})
	}
	return m
}

var initFunction = regexp.MustCompile(`(?m)^func init\(\)`)

// registers reports whether a file may need a package that it never names, and so lacks only the "_" before its import.
func registers(tree *shadow.Tree, text, source string) bool {
	first, _, _ := strings.Cut(source, "/")
	switch {
	case source == "net/http/pprof" || source == "expvar" || source == "time/tzdata",
		first == "image" && strings.Contains(text, "image.Decode"),
		strings.Contains(first, ".") && strings.Contains(text, "sql.Open("):
		return true
	}
	return slices.ContainsFunc(tree.Paths(), func(file string) bool {
		if !strings.HasSuffix(source, "/"+path.Dir(file)) || path.Ext(file) != ".go" ||
			strings.HasSuffix(file, "_test.go") {
			return false
		}
		other, _ := tree.Read(file)
		return initFunction.MatchString(other)
	})
}

// conditional is all of a file that has a build constraint, in its name or in its text.
func conditional(_ *shadow.Tree, f *rules.File) []toolchain.Region {
	nowhere := build.Context{GOOS: "none", GOARCH: "none", JoinPath: path.Join}
	nowhere.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(f.Text)), nil }
	if built, _ := nowhere.MatchFile(path.Split(f.Path)); built && !strings.Contains(f.Text, "//go:build ") {
		return nil
	}
	return []toolchain.Region{{Start: -1, End: len(f.Text)}}
}
