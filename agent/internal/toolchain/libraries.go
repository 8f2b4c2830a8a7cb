package toolchain

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// Libraries is how a toolchain finds the packages that a project depends on.
type Libraries struct {
	// Locks are the names of its lock files.
	Locks []string
	// Pins reads the versions in a manifest or a lock file. For any other file it returns nil.
	Pins func(file, text string) []Pin
	// Open returns what finds the installed package behind a module, as an import in a folder of the project names it.
	Open func(ctx context.Context, p *rules.Project, dir string) func(module string) (Library, bool)
	// Cached returns the folder of another version of a package. It is nil where
	// an install replaces the old version, so that even the baseline is checked against the new one.
	Cached func(name, version string) string
	// Public matches the files of a package that say what it offers, by their paths in it.
	Public func(file string) bool
	// Module returns the name under which a file of a package is imported, or "". Optional.
	Module func(l Library, file string) string
	// Mend cures a problem that comes from the language's having moved on. Optional.
	Mend func(*shadow.Tree, problem.Problem) (problem.Fix, bool)
}

// A Pin is a version that a file asks for.
type Pin struct {
	// Name is the package's. Family is the same for all of its major versions, where their names differ.
	Name, Family, Version string
	// Language is set for a version or a setting of the language itself.
	Language bool
}

// A Library is a package as it is installed.
type Library struct {
	Name, Version string
	// Dir is its absolute folder, and Part the folder in that which holds the module, where a folder is a module.
	Dir, Part string
	// Notes is a file outside Dir in which its installer keeps its description, if there is one.
	Notes string
	// Behind are the modules of other packages whose names it hands on.
	Behind []string
}

// An Upgrade is a package, or the language, that a change has taken from one version to another.
type Upgrade struct {
	Toolchain *Toolchain
	Was, Now  Pin
	// Direct is set if a manifest says so, and not only a lock file.
	Direct bool
}

func (u Upgrade) String() string {
	if u.Was.Name != u.Now.Name {
		return u.Was.Name + " moved from " + u.Was.Version + " to " + u.Now.Name + " " + u.Now.Version
	}
	return u.Now.Name + " moved from " + u.Was.Version + " to " + u.Now.Version
}

// Same reports whether two upgrades are of one thing.
func (u Upgrade) Same(other Upgrade) bool {
	return u.Toolchain == other.Toolchain && u.Now.family() == other.Now.family()
}

func (p Pin) family() string { return cmp.Or(p.Family, p.Name) }

// IsLock reports whether a file is a package manager's lock file.
func (s Set) IsLock(file string) bool {
	return slices.ContainsFunc(s, func(t *Toolchain) bool {
		return t.Libraries != nil && slices.Contains(t.Libraries.Locks, path.Base(file))
	})
}

// Upgrades lists what a change has moved, the direct first. A lock file's version stands for a range.
func (s Set) Upgrades(change patch.Patch) (all []Upgrade) {
	for _, locks := range []bool{false, true} {
		for _, c := range change {
			if s.IsLock(c.Path) != locks {
				continue
			}
			for _, u := range s.upgradesIn(c) {
				if at := slices.IndexFunc(all, u.Same); at < 0 {
					u.Direct = !locks
					all = append(all, u)
				} else if locks {
					all[at].Was, all[at].Now = u.Was, u.Now
				}
			}
		}
	}
	return all
}

func (s Set) upgradesIn(c patch.Change) (all []Upgrade) {
	for _, t := range s {
		if t.Libraries == nil || c.Created || c.Deleted {
			continue
		}
		was, now := byFamily(t.Libraries.Pins(c.Path, c.Before)), byFamily(t.Libraries.Pins(c.Path, c.After))
		for _, name := range slices.Sorted(maps.Keys(now)) {
			// A project may have several versions at once, and take on a new one before it lets go of the old.
			if gained := without(now[name], was[name]); len(gained) > 0 && len(was[name]) > 0 {
				lost := without(was[name], now[name])
				if len(lost) == 0 {
					lost = was[name]
				}
				all = append(all, Upgrade{Toolchain: t, Was: latest(lost), Now: latest(gained)})
			}
		}
	}
	return all
}

func byFamily(pins []Pin) map[string][]Pin {
	all := map[string][]Pin{}
	for _, p := range pins {
		if p.Version != "" {
			all[p.family()] = append(all[p.family()], p)
		}
	}
	return all
}

func without(pins, others []Pin) []Pin {
	return slices.DeleteFunc(slices.Clone(pins), func(p Pin) bool { return slices.Contains(others, p) })
}

func latest(pins []Pin) Pin {
	return slices.MaxFunc(pins, func(a, b Pin) int { return CompareVersions(a.Version, b.Version) })
}

var (
	rangeStart = regexp.MustCompile(`(?:^|[=>~^@])\s*v?(\d+(?:\.\d+)*(?:-[\w.]+|[a-z]+\d+)?)`)
	rangeEnd   = regexp.MustCompile(`^\s*(<=?\s*\d+(?:\.\d+)*)`)
	release    = regexp.MustCompile(`\d+(\.\d+){0,2}`)
)

// VersionIn returns the version at which a range starts, or else its upper bound, or "".
func VersionIn(versions string) string {
	if m := rangeEnd.FindStringSubmatch(versions); m != nil && !strings.Contains(versions, ">") {
		return m[1]
	} else if m := rangeStart.FindStringSubmatch(versions); m != nil {
		return m[1]
	}
	return ""
}

// CompareVersions orders the versions of any ecosystem. Those that are no numbers are equal.
func CompareVersions(a, b string) int {
	a, b = strings.TrimPrefix(a, "v"), strings.TrimPrefix(b, "v")
	if semver.IsValid("v"+a) && semver.IsValid("v"+b) {
		return semver.Compare("v"+a, "v"+b)
	}
	return semver.Compare("v"+release.FindString(a), "v"+release.FindString(b))
}

// PinsIn returns a pin for each match of a pattern whose groups are a name and a range of versions.
func PinsIn(pattern *regexp.Regexp, text string) (pins []Pin) {
	for _, m := range pattern.FindAllStringSubmatch(text, -1) {
		pins = append(pins, Pin{Name: m[1], Version: VersionIn(m[2])})
	}
	return pins
}

// LockedPackage matches an entry of the lock files that are written in TOML, for PinsIn.
var LockedPackage = regexp.MustCompile(`(?m)^name = "(.+)"\r?\nversion = "(.+)"`)
