package golang

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"
	gomodule "golang.org/x/mod/module"

	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
)

var libraries = &toolchain.Libraries{
	Locks:  []string{"go.sum", "go.work.sum"},
	Pins:   pins,
	Open:   openLibraries,
	Cached: cachedModule,
	Public: func(file string) bool { return path.Ext(file) == ".go" && !unexportedFile.MatchString(file) },
	Module: func(l toolchain.Library, file string) string { return path.Join(l.Name, path.Dir(file)) },
}

var unexportedFile = regexp.MustCompile(`_test\.go$|(^|/)(internal|cmd)/`)

// pins reads only go.mod, since go.sum also lists versions that are not used.
func pins(file, text string) (all []toolchain.Pin) {
	if path.Base(file) != "go.mod" {
		return nil
	}
	mod, err := modfile.Parse(file, []byte(text), nil)
	if err != nil {
		return nil
	}
	if mod.Go != nil {
		all = append(all, toolchain.Pin{Name: "Go", Version: mod.Go.Version, Language: true})
	}
	for _, r := range mod.Require {
		pin := toolchain.Pin{Name: r.Mod.Path, Version: r.Mod.Version}
		pin.Family, _, _ = gomodule.SplitPathVersion(pin.Name)
		if to := replaced(mod, r.Mod); to.Path == pin.Name {
			pin.Version = to.Version
		}
		all = append(all, pin)
	}
	return all
}

func replaced(mod *modfile.File, m gomodule.Version) gomodule.Version {
	for _, r := range mod.Replace {
		if r.Old.Path == m.Path && (r.Old.Version == "" || r.Old.Version == m.Version) {
			return r.New
		}
	}
	return m
}

func openLibraries(_ context.Context, p *rules.Project, dir string) func(string) (toolchain.Library, bool) {
	for dir != "." && !p.Tree.Has(path.Join(dir, "go.mod")) {
		dir = path.Dir(dir)
	}
	text, _ := p.Tree.Read(path.Join(dir, "go.mod"))
	mod, err := modfile.Parse("go.mod", []byte(text), nil)
	home := filepath.Join(p.Tree.Root(), dir)
	return func(source string) (l toolchain.Library, ok bool) {
		if err != nil {
			return l, false
		}
		for _, r := range mod.Require {
			part, inside := strings.CutPrefix(source+"/", r.Mod.Path+"/")
			if !inside || len(r.Mod.Path) < len(l.Name) {
				continue
			}
			to := replaced(mod, r.Mod)
			l = toolchain.Library{Name: r.Mod.Path, Version: r.Mod.Version, Part: path.Clean(part)}
			// A local folder is the user's own code, which their settings may keep from a model.
			if l.Dir = cachedModule(to.Path, to.Version); to.Version == "" {
				l.Dir = ""
			} else if !toolchain.Exists(l.Dir) {
				l.Dir = filepath.Join(home, "vendor", l.Name)
			}
		}
		return l, l.Dir != "" && toolchain.Exists(l.Dir)
	}
}

func cachedModule(name, version string) string {
	name, badName := gomodule.EscapePath(name)
	version, badVersion := gomodule.EscapeVersion(version)
	if badName != nil || badVersion != nil {
		return ""
	}
	return filepath.Join(folders("").Dependencies[0], name+"@"+version)
}
