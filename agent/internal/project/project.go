// Package project finds a project, detects its checks, and runs them in its shadow.
// It knows nothing of repairing.
package project

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/config"
	"selfrepair/internal/journal"
)

// ErrNoProject means that a folder has no manifest and no checks of its own.
var ErrNoProject = errors.New("found no project")

// Options are the settings that do not come from files or the environment.
type Options struct {
	// Folder is the editor's workspace folder, up to which a settings file is looked for.
	Folder string
	// Editor are the editor's layers of settings, and Flags the command line's.
	Editor []config.Layer
	Flags  map[string]any
	// Empty accepts a folder that has no checks yet, to generate code in.
	Empty bool
}

// A Project is a folder, its settings and its checks. It never changes, and is
// safe for concurrent use.
type Project struct {
	Finder
	root     string
	dirs     config.Dirs
	options  Options
	settings config.Settings
	checks   []check.Check
	// focus is set where only a part of a workspace is checked.
	focus  *focus
	means  means
	shadow *shadow.Shadow
	// last is the newest background result for the user's own text.
	last *atomic.Pointer[remembered]
	kept *atomic.Pointer[kept]
}

// Open reads the settings of the project at root and detects its checks. It runs nothing.
func (f Finder) Open(root string, options Options) (*Project, error) {
	dirs, err := config.UserDirs()
	if err != nil {
		return nil, err
	}
	p := &Project{Finder: f, root: config.Canonical(root), dirs: dirs, options: options}
	flags := config.Layer{Name: "the command line", Values: options.Flags}
	if p.settings, err = config.Load(dirs, f.settingsFile(p.root, options.Folder), options.Editor, flags); err != nil {
		return nil, err
	}
	for _, c := range p.settings.Checks {
		p.checks = append(p.checks, check.Custom(c))
	}
	if len(p.checks) == 0 {
		if p.checks, err = adjust(f.detect(p.root), p.settings.Adjustments); err != nil {
			return nil, err
		}
	}
	if len(p.checks) == 0 && !options.Empty {
		return nil, fmt.Errorf("%w in %s: it has no %s; name a command with --check, or add a [[check]] to %s",
			ErrNoProject, p.root, p.wanted(), config.ProjectFile)
	}
	p.openShadow()
	_, err = p.Disk().Recover()
	return p, err
}

// wanted lists what would make a folder a project.
func (f Finder) wanted() string {
	var names []string
	for _, t := range f.Toolchains {
		if !t.LastResort && !t.Yields {
			names = append(names, t.Manifests...)
		}
	}
	return strings.Join(names, ", ") + ", nor a build, check or test target for make or just"
}

func (p *Project) openShadow() {
	p.last, p.kept = new(atomic.Pointer[remembered]), new(atomic.Pointer[kept])
	p.means = findMeans(p.settings.Repair.Sandbox) // the first check reports a sandbox that is missing
	p.shadow = shadow.Open(p.dirs.Cache, p.root, shadow.Options{
		Mounted:      p.means.bubblewrap,
		IgnoredLimit: int64(p.settings.Repair.MaxIgnoredMB) << 20,
		CacheLimit:   int64(p.settings.Repair.MaxCacheMB) << 20,
		SizeLimit:    int64(p.settings.Repair.MaxCopyMB) << 20,
		Requires:     func() []string { return p.requirements(p.root) },
		WholeSeconds: sync.OnceValue(func() bool { return check.RunOldMake(p.Commands()) }),
		CanMount:     check.CanMount,
		Skip:         p.ownFolders(),
	})
}

func (p *Project) ownFolders() []string {
	return []string{config.Canonical(p.dirs.Cache), config.Canonical(p.dirs.State), config.Canonical(p.dirs.Config)}
}

// Reopen is Open for a project whose settings or manifests may have changed.
// If they have not, the result keeps all that p has learned.
func (p *Project) Reopen(options Options) (*Project, error) {
	next, err := p.Open(p.root, options)
	if err == nil && next.means.bubblewrap == p.means.bubblewrap &&
		reflect.DeepEqual(next.settings, p.settings) && slices.Equal(next.Commands(), p.Commands()) {
		next.shadow, next.last, next.kept = p.shadow, p.last, p.kept
	}
	return next, err
}

// Root is the project's folder, absolute and without links.
func (p *Project) Root() string { return p.root }

// Settings are the project's settings, with every layer applied.
func (p *Project) Settings() config.Settings { return p.settings }

// Commands lists what the checks and the fixers run, as the user is shown it when asked for trust.
func (p *Project) Commands() []string {
	var commands []string
	all := slices.Clone(p.checks)
	for _, fixer := range p.settings.Fixers {
		all = append(all, check.Custom(fixer))
	}
	for _, c := range all {
		if !slices.Contains(commands, c.Describe()) {
			commands = append(commands, c.Describe())
		}
	}
	return commands
}

// OnDemand reports whether the check with this name stays out of the background.
func (p *Project) OnDemand(name string) bool {
	return slices.ContainsFunc(p.checks, func(c check.Check) bool { return c.Name == name && c.OnDemand })
}

// Manifest is the absolute path of the file that stands for the project as a whole.
func (p *Project) Manifest() string {
	for _, name := range append(p.manifests(), config.ProjectFile) {
		if file := filepath.Join(p.root, name); exists(file) {
			return file
		}
	}
	return filepath.Join(p.root, config.ProjectFile)
}

// Rel returns the project's name for an absolute path, if it lies inside.
func (p *Project) Rel(path string) (string, bool) {
	rel, err := filepath.Rel(p.root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// NewPath is Rel for a file that need not exist, named from the folder dir.
func (p *Project) NewPath(dir, name string) (string, error) {
	path := filepath.FromSlash(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	// The last part stays as it is: a link there is the guard's to refuse.
	rel, ok := p.Rel(filepath.Join(config.Canonical(filepath.Dir(path)), filepath.Base(path)))
	if !ok || rel == "." || strings.HasSuffix(name, "/") {
		return "", fmt.Errorf("%q is no file inside the project in %s", name, p.root)
	}
	return rel, nil
}

// Checks are the project's checks. The caller must not change them.
func (p *Project) Checks() []check.Check { return p.checks }

// Dirs are the user's folders for settings, state and caches.
func (p *Project) Dirs() config.Dirs { return p.dirs }

// Flags are the settings that the command line gave.
func (p *Project) Flags() map[string]any { return p.options.Flags }

// Journal has the records of the user's runs.
func (p *Project) Journal() journal.Journal { return journal.In(p.dirs.State) }
