package slips

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
)

// A unit is the files that are compiled together.
type unit struct {
	*world
	path string
	// heads are the files without their function bodies.
	heads map[string]*ast.File
	// tested is the package that an external test imports, with its test-only names.
	tested *types.Package
	// focus holds, in order, the offsets in each file at which a slip is sought.
	focus map[string][]int
}

type unitKey struct {
	dir, name string
	tests     bool
}

func (m *modules) unitOf(f *rules.File) *unit {
	head, _ := parser.ParseFile(token.NewFileSet(), f.Path, f.Text[:min(len(f.Text), maxChecked/4)],
		parser.PackageClauseOnly)
	key := unitKey{path.Dir(f.Path), head.Name.Name, strings.HasSuffix(f.Path, "_test.go")}
	if m.units[key] != nil {
		return m.units[key]
	}
	w := m.worldOf(f.Path)
	u := &unit{world: w, path: w.importPath(f.Path), heads: map[string]*ast.File{}, focus: map[string][]int{}}
	tested, builder := map[string]*ast.File{}, w.builder(w.project.Tree)
	for _, other := range w.paths {
		if path.Dir(other) != key.dir || path.Ext(other) != ".go" ||
			strings.HasSuffix(other, "_test.go") && !key.tests {
			continue
		}
		if built, _ := builder.MatchFile(path.Split(other)); !built || w.ctx.Err() != nil {
			continue
		}
		text, _ := w.project.Tree.Read(other)
		parsed, _ := parser.ParseFile(w.fset, other, text, parser.SkipObjectResolution)
		dropBodies(parsed, func(*ast.FuncDecl) bool { return true })
		switch key.name {
		case parsed.Name.Name:
			u.heads[other] = parsed
		case parsed.Name.Name + "_test":
			tested[other] = parsed
		}
	}
	if len(tested) > 0 {
		w.underTest = nil
		u.tested = w.typeCheck(u.path, slices.Collect(maps.Values(tested)), nil, func(types.Error) {})
	}
	m.units[key] = u
	return u
}

// builder selects files as the project's checks do.
func (w *world) builder(tree *shadow.Tree) build.Context {
	builder := build.Default
	builder.JoinPath = path.Join
	builder.OpenFile = func(name string) (io.ReadCloser, error) {
		text, _ := tree.Read(name)
		return io.NopCloser(strings.NewReader(text)), nil
	}
	for _, flag := range slices.Concat(strings.Fields(os.Getenv("GOFLAGS")), SelectingFlags(w.project.Flags)) {
		if tags, ok := strings.CutPrefix(flag, "-tags="); ok {
			builder.BuildTags = strings.Split(tags, ",")
		}
	}
	return builder
}
