package slips

import (
	"context"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/safefile"
)

// hidden looks for a member of an imported package in those of its files that are for other platforms or tags.
func hidden(ctx context.Context, project *rules.Project) func(*rules.Site) string {
	modules, packages := newModules(ctx, project), map[string]map[string]string{}
	imports := map[*rules.File][]*ast.ImportSpec{}
	return func(s *rules.Site) string {
		at := s.Index(s.Name.Start)
		if at < 2 || !rules.Selected(s.Tokens, at) || !token.IsExported(s.Name.Text) {
			return ""
		}
		if _, read := imports[s.File]; !read {
			head, _ := parser.ParseFile(token.NewFileSet(), s.Path, s.Text, parser.ImportsOnly)
			imports[s.File] = head.Imports
		}
		for _, spec := range imports[s.File] {
			importPath, local := unquote(spec), path.Base(unquote(spec))
			if spec.Name != nil {
				local = spec.Name.Name
			}
			if local != s.Tokens[at-2].Text || module.CheckImportPath(importPath) != nil {
				continue
			}
			if packages[importPath] == nil {
				packages[importPath] = modules.worldOf(s.Path).leftOut(importPath)
			}
			if file := packages[importPath][s.Name.Text]; file != "" {
				return importPath + " declares it in " + file + ", which this build leaves out"
			}
		}
		return ""
	}
}

// leftOut returns the file of each name that a package declares outside this build.
func (w *world) leftOut(importPath string) map[string]string {
	var listed struct {
		Dir            string
		IgnoredGoFiles []string
	}
	args := append([]string{"list", "-e", "-find", "-json=Dir,IgnoredGoFiles"}, SelectingFlags(w.project.Flags)...)
	_ = json.Unmarshal([]byte(w.goCommand(append(args, importPath)...)), &listed)
	files := map[string]string{}
	for _, name := range listed.IgnoredGoFiles {
		text, err := safefile.Read(filepath.Join(listed.Dir, name))
		if err != nil || strings.HasSuffix(name, "_test.go") || w.ctx.Err() != nil {
			continue
		}
		parsed, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		ast.Inspect(parsed, func(node ast.Node) bool {
			switch d := node.(type) {
			case *ast.File:
				return d.Name.Name != "main"
			case *ast.GenDecl:
				return true
			case *ast.FuncDecl:
				if d.Recv == nil {
					files[d.Name.Name] = name
				}
			case *ast.TypeSpec:
				files[d.Name.Name] = name
			case *ast.ValueSpec:
				for _, id := range d.Names {
					files[id.Name] = name
				}
			}
			return false
		})
	}
	return files
}
