package node

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/problem"
)

var (
	missingImport = regexp.MustCompile(`(?:Cannot find (?:module|package|type definition file for)|[Ff]ailed to resolve import|(?:Could not|Can't) resolve) ['"]([^'"\n]+)['"]`)
	packageName   = regexp.MustCompile(`^(@[\w.-]+/)?\w[\w.-]*`)
	builtins      = strings.Fields("assert buffer child_process crypto events fs http https module net os path process readline stream timers url util worker_threads zlib")
)

// explainImports tells a package that is not installed, which no edit cures, from a misspelt one.
func (p pkg) explainImports(s *check.Session, problems []problem.Problem) {
	local, packages := sync.OnceValue(func() []string { return localNames(s) }), sync.OnceValue(p.packageNames)
	for i := range problems {
		p.explainImport(s, &problems[i], local, packages)
	}
}

func (p pkg) explainImport(s *check.Session, one *problem.Problem, local, packages func() []string) {
	m := missingImport.FindStringSubmatch(one.Message)
	if m == nil {
		return
	}
	name := packageName.FindString(m[1])
	if name == "" || p.installedFor(s, name) || filepath.IsAbs(m[1]) {
		return
	}
	if p.needs()[name] == "" {
		// A bare name may be a path of the project's own, through baseUrl or a forgotten "./".
		if slices.Contains(local(), name) {
			return
		}
		text := s.Text(one.Path)
		at := regexp.MustCompile(`["']` + regexp.QuoteMeta(m[1]) + `["']`).FindStringIndex(text)
		if near := rules.Likes(name, slices.Concat(packages(), builtins, local())); len(near) > 0 {
			if at != nil {
				one.SetRange(text, at[0], at[1])
				one.Fixes = append(one.Fixes, replacement(s, one.Path, at[0]+1, at[0]+1+len(name), near[0]))
			}
			return
		}
	}
	cure, lacking := fmt.Sprintf("run `%s add %s`", p.manager, name), name
	switch {
	case p.needs()[name] != "" || p.needs()["@types/"+name] != "":
		cure, lacking = fmt.Sprintf("run `%s install`", p.manager), ""
	case name == "node" || slices.Contains(builtins, name):
		name, lacking = "@types/node", "@types/node"
		cure = fmt.Sprintf("run `%s add -D @types/node`, and list it under types in tsconfig.json", p.manager)
	case p.isAlias(s, name, m[1]) || !strings.Contains(s.Text(one.Path), m[1]):
		lacking = "" // no registry has it, or it is a dependency's own import
	}
	message := fmt.Sprintf("the package %s is not installed; %s\n%s", name, cure, one.Message)
	check.MarkOutside(one, problem.MissingDependency, name, message)
	if p.needs()[lacking] == "" {
		one.Package = lacking
	}
}

// isAlias reports whether an import is a bundler's own, as "virtual:routes" is, or has a path mapped to it.
func (p pkg) isAlias(s *check.Session, name, specifier string) bool {
	first, _, _ := strings.Cut(name, "/")
	settings, _ := s.Tree.Read(toolchain.Nearest(s.Tree, s.Check.Dir, "tsconfig.json", "jsconfig.json"))
	mapped := regexp.MustCompile(`"` + regexp.QuoteMeta(first) + `(/[^"]*)?"\s*:\s*\[`)
	return strings.HasPrefix(specifier, name+":") || mapped.MatchString(settings)
}

func localNames(s *check.Session) (names []string) {
	for _, file := range sources(s) {
		names = append(names, strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (p pkg) packageNames() []string {
	names := slices.Collect(maps.Keys(p.needs()))
	for _, dir := range toolchain.Upwards(p.dir) {
		entries, _ := os.ReadDir(filepath.Join(dir, "node_modules"))
		for _, e := range entries {
			names = append(names, e.Name())
		}
	}
	return names
}
