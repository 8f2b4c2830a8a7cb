package rust

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
)

// Where a name has moved to, rustc says itself.
var libraries = &toolchain.Libraries{
	Locks:  []string{"Cargo.lock"},
	Pins:   pins,
	Open:   openLibraries,
	Cached: cachedCrate,
	Public: func(file string) bool { return path.Ext(file) == ".rs" && file != "build.rs" },
}

func pins(file, text string) (all []toolchain.Pin) {
	if path.Base(file) == "Cargo.lock" {
		return toolchain.PinsIn(lockedCrate, text)
	}
	var top manifest
	if path.Base(file) != "Cargo.toml" || toml.Unmarshal([]byte(text), &top) != nil {
		return nil
	}
	scopes := []manifest{top, top.table("workspace")}
	for target := range top.table("target") {
		scopes = append(scopes, top.table("target", target))
	}
	for _, m := range scopes {
		if own := m.table("package"); len(own) > 0 && len(own.table("edition")) == 0 {
			edition, _ := own["edition"].(string)
			all = append(all, toolchain.Pin{Name: "the Rust edition", Version: cmp.Or(edition, "2015"), Language: true})
		}
		for _, kind := range []string{"dependencies", "dev-dependencies", "build-dependencies"} {
			for name, value := range m.table(kind) {
				short, _ := value.(string)
				long, _ := m.table(kind, name)["version"].(string)
				all = append(all, toolchain.Pin{Name: name, Version: toolchain.VersionIn(short + long)})
			}
		}
	}
	return all
}

// lockedCrate leaves out the project's own crates, which have no source.
var lockedCrate = regexp.MustCompile(toolchain.LockedPackage.String() + `\r?\nsource = `)

func openLibraries(_ context.Context, p *rules.Project, dir string) func(string) (toolchain.Library, bool) {
	var known []toolchain.Pin
	for _, name := range []string{"Cargo.toml", "Cargo.lock"} {
		for _, above := range toolchain.InRepository(filepath.Join(p.Tree.Root(), dir)) {
			known = append(known, pins(name, toolchain.Read(above, name))...)
		}
	}
	return func(source string) (l toolchain.Library, ok bool) {
		crate, _, _ := strings.Cut(strings.TrimPrefix(source, "::"), "::")
		for _, pin := range known {
			if strings.ReplaceAll(pin.Name, "-", "_") != strings.ReplaceAll(crate, "-", "_") {
				continue
			}
			// The manifest comes first, and chooses among the versions that are locked.
			if l.Name == "" || series(pin.Version) == series(l.Version) {
				l = toolchain.Library{Name: pin.Name, Version: pin.Version}
			}
		}
		l.Dir = cachedCrate(l.Name, l.Version)
		return l, l.Dir != ""
	}
}

// series is the part of a version that all which are compatible with it share.
var series = regexp.MustCompile(`^(0\.)*\d+`).FindString

// cachedCrate finds a version that cargo has unpacked, or else the last of its series.
func cachedCrate(name, version string) (dir string) {
	if name == "" || version == "" || strings.ContainsAny(name+version, `/\*?[`) {
		return ""
	}
	home, _ := os.UserHomeDir()
	cargo := cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))
	found, _ := filepath.Glob(filepath.Join(cargo, "registry", "src", "*", name+"-[0-9]*"))
	last := ""
	for _, one := range found {
		has := strings.TrimPrefix(filepath.Base(one), name+"-")
		if has == version {
			return one
		} else if series(has) == series(version) && toolchain.CompareVersions(has, last) > 0 {
			dir, last = one, has
		}
	}
	return dir
}
