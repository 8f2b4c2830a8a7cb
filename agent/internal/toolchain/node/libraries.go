package node

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
)

var libraries = &toolchain.Libraries{
	Locks:  []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"},
	Pins:   pins,
	Open:   openLibraries,
	Public: regexp.MustCompile(`\.d\.[cm]?ts$|^((lib|src)/)?[^./]+\.[cm]?js$`).MatchString,
	Module: subpath,
	Mend:   addEnding,
}

var (
	npmEntry      = regexp.MustCompile(`"(?:[^"\n]*node_modules/)?((?:@[\w.-]+/)?[\w.-]+)": \{\s*"version": "(.+)"`)
	pnpmEntry     = regexp.MustCompile(`(?m)^  ['"]?/?((?:@[\w.-]+/)?[\w.-]+)[@/](\d[\w.-]*).*:`)
	yarnEntry     = regexp.MustCompile(`(?m)^"?((?:@[\w.-]+/)?[\w.-]+)@.*:\r?\n  version:? "?([^"\s]+)`)
	moduleSetting = regexp.MustCompile(`(?m)^[^/\n]*?"(module|moduleResolution)"\s*:\s*"(\w+)"`)
	handedOn      = regexp.MustCompile(`export\s+(?:type\s+)?(?:\*|\{[^}]*\})\s*from\s*["']([@\w][^"']*)`)
)

func pins(file, text string) (all []toolchain.Pin) {
	switch base := path.Base(file); {
	case base == "package-lock.json", base == "npm-shrinkwrap.json":
		return toolchain.PinsIn(npmEntry, text)
	case base == "pnpm-lock.yaml":
		return toolchain.PinsIn(pnpmEntry, text)
	case base == "yarn.lock":
		return toolchain.PinsIn(yarnEntry, text)
	case strings.HasPrefix(base, "tsconfig") && path.Ext(base) == ".json":
		set := map[string]string{}
		for _, m := range moduleSetting.FindAllStringSubmatch(text, -1) {
			set[m[1]] = strings.ToLower(m[2])
		}
		for _, key := range []string{"module", "moduleResolution"} {
			name := "TypeScript's " + key + " setting"
			all = append(all, toolchain.Pin{Name: name, Version: cmp.Or(set[key], "the default"), Language: true})
		}
	case base == "package.json":
		var m struct{ Dependencies, DevDependencies, OptionalDependencies, Overrides, Resolutions map[string]any }
		_ = json.Unmarshal([]byte(text), &m) // the package manager reports one that does not parse
		for _, list := range []map[string]any{
			m.Dependencies, m.DevDependencies, m.OptionalDependencies, m.Overrides, m.Resolutions,
		} {
			for name, value := range list {
				versions, _ := value.(string)
				all = append(all, toolchain.Pin{Name: name, Version: toolchain.VersionIn(versions)})
			}
		}
	}
	return all
}

func openLibraries(_ context.Context, p *rules.Project, dir string) func(string) (toolchain.Library, bool) {
	return func(source string) (toolchain.Library, bool) {
		name := packageName.FindString(source)
		l, typed := installedPackage(filepath.Join(p.Tree.Root(), dir), name)
		if !typed && l.Dir != "" && !strings.HasPrefix(name, "@types/") {
			l.Behind = append(l.Behind, "@types/"+strings.ReplaceAll(strings.TrimPrefix(name, "@"), "/", "__"))
		}
		return l, l.Dir != ""
	}
}

// installedPackage finds a package as Node does, and reports whether it brings its own types.
func installedPackage(from, name string) (l toolchain.Library, typed bool) {
	for _, above := range toolchain.Upwards(from) {
		// pnpm links each package to its store.
		dir, err := filepath.EvalSymlinks(filepath.Join(above, "node_modules", name))
		var m struct{ Version, Types, Typings string }
		if name == "" || err != nil || json.Unmarshal([]byte(toolchain.Read(dir, "package.json")), &m) != nil {
			continue
		}
		// A link to anywhere else leads to the user's own code, which their settings may keep from a model.
		if !strings.HasSuffix(filepath.ToSlash(dir), "/node_modules/"+name) {
			break
		}
		l, types := toolchain.Library{Name: name, Version: m.Version, Dir: dir}, ""
		if entry := cmp.Or(m.Types, m.Typings, "index.d.ts"); filepath.IsLocal(entry) {
			types = toolchain.Read(dir, entry)
		}
		for _, other := range handedOn.FindAllStringSubmatch(types, -1) {
			if !slices.Contains(l.Behind, other[1]) {
				l.Behind = append(l.Behind, other[1])
			}
		}
		return l, types != ""
	}
	return l, false
}

var subpathFile = regexp.MustCompile(`^(?:dist/|lib/|types/)*([\w-]+)(?:/index)?\.d\.[cm]?ts$`)

// subpath names a file only if the package exports it, since any other is the package's own business.
func subpath(l toolchain.Library, file string) string {
	var m struct{ Exports map[string]any }
	_ = json.Unmarshal([]byte(toolchain.Read(l.Dir, "package.json")), &m) // exports that are a string have no subpaths
	if part := subpathFile.FindStringSubmatch(file); part != nil && m.Exports["./"+part[1]] != nil {
		return l.Name + "/" + part[1]
	}
	return ""
}
