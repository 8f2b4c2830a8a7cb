package python

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// A name with a dot is a part of a package that was found, except in a type checker's words.
var missingModule = regexp.MustCompile(`No module named '(\w+)'|for module named "(\w+)[\w.]*"|Import "(\w+)[\w.]*" could not be resolved`)

const listModules = `import pkgutil, sys; print(*sys.builtin_module_names, *(m.name for m in pkgutil.iter_modules()))`

// explainImports tells a module that is not installed, which no edit cures, from a misspelt one.
func explainImports(ctx context.Context, s *check.Session, found *check.Findings) {
	var installed, local []string
	for i := range found.Problems {
		p := &found.Problems[i]
		if strings.HasPrefix(p.Message, "Library stubs not installed") {
			check.MarkOutside(p, problem.MissingDependency, "", p.Message+"; install them for "+python(s))
		}
		m := missingModule.FindStringSubmatch(p.Message)
		if m == nil {
			continue
		}
		if installed == nil {
			out, _, _ := s.Capture(ctx, check.Cmd{Args: []string{python(s), "-c", listModules}}) // without the list, only local names count
			installed = strings.Fields(out)
			for _, file := range sources(s) {
				local = append(local, strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")...)
			}
			local = slices.Compact(slices.Sorted(slices.Values(local)))
		}
		name := cmp.Or(m[1:]...)
		near := rules.Likes(name, slices.Concat(installed, local))
		switch {
		case slices.Contains(installed, name):
		case !slices.Contains(local, name) && explainDropped(s, p, name):
		case slices.Contains(local, name) && s.Tree.Has(path.Join(s.Check.Dir, "src", name, "__init__.py")):
			message := fmt.Sprintf("the project is not installed; run `%s -m pip install -e .`", python(s))
			check.MarkOutside(p, problem.MissingDependency, name, message+"\n"+p.Message)
		case slices.Contains(local, name):
		case len(near) > 0:
			if at := regexp.MustCompile(`(?m)^\s*(?:import|from)\s+(` + name + `)\b`).FindStringSubmatchIndex(s.Text(p.Path)); at != nil {
				p.Fixes = []problem.Fix{{Title: name + " → " + near[0], Edits: map[string][]patch.Edit{p.Path: {{Start: at[2], End: at[3], New: near[0]}}}}}
			}
		default:
			message := fmt.Sprintf("the module %s is not installed for %s; install the project's dependencies there",
				name, python(s))
			check.MarkOutside(p, problem.MissingDependency, name, message+"\n"+p.Message)
			// What a dependency imports is not the project's to list.
			if regexp.MustCompile(`(?m)^\s*(import|from)\s.*\b` + name + `\b`).MatchString(s.Text(p.Path)) {
				p.Package = missingDistribution(s, p.Path, name)
			}
		}
	}
}
