package project

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

// requirements lists the folders of the local projects that the one at root builds against, however indirectly.
func (f Finder) requirements(root string) []string {
	found := []string{root}
	for i := 0; i < len(found); i++ {
		for _, t := range f.toolchainsIn(found[i]) {
			if t.Requires == nil {
				continue
			}
			for _, dir := range t.Requires(found[i]) {
				if dir := config.Canonical(dir); !slices.Contains(found, dir) {
					found = append(found, dir)
				}
			}
		}
	}
	return found[1:]
}

// Dependents are the other projects of a repository or workspace folder that build against one.
type Dependents struct {
	// All has their checks, in a folder wide enough to hold them and that project. It is nil if there are none.
	All *Project
	// Skipped names those that could not be checked, and why.
	Skipped []string
}

// Dependents finds the projects that build against p.
func (p *Project) Dependents() (d Dependents) {
	// Checks of the user's own are all that this project has asked for.
	if len(p.settings.Checks) > 0 {
		return d
	}
	isOurs := func(dir string) bool {
		owner, _ := p.Locate(dir, p.options.Folder)
		return owner == p.root
	}
	var others []*Project
	for _, root := range p.Projects(p.workspace()) {
		if root == p.root || !slices.ContainsFunc(p.requirements(root), isOurs) {
			continue
		}
		if other, err := p.openTrusted(root); err != nil {
			d.Skipped = append(d.Skipped, fmt.Sprintf("%s depends on this project and was not checked: %v.", root, err))
		} else {
			others = append(others, other)
		}
	}
	if others != nil {
		d.All = p.together(others)
	}
	return d
}

// workspace is the widest of the project's folder, its repository and the editor's folder.
func (p *Project) workspace() string {
	top, ok := ignore.Repository(p.root)
	if home, _ := os.UserHomeDir(); !ok || top == home {
		top = p.root
	}
	if folder := p.options.Folder; folder != "" && config.Within(folder, top) {
		return folder
	}
	return top
}

func (p *Project) openTrusted(root string) (*Project, error) {
	other, err := p.Open(root, p.options)
	if err == nil && p.options.Editor != nil && !other.settings.Trusted {
		if trusted, _ := p.dirs.Trusts(root, other.Commands()); !trusted {
			return nil, errors.New("it is not trusted")
		}
	}
	return other, err
}

// together returns one project with the checks of the others, in a folder that holds them and p.
func (p *Project) together(others []*Project) *Project {
	all := &Project{Finder: p.Finder, root: p.root, dirs: p.dirs, options: p.options, settings: p.settings}
	for _, other := range others {
		for !config.Within(all.root, other.root) {
			all.root = filepath.Dir(all.root)
		}
		// They share one sandbox, which must not be looser than any of them asks for.
		if other.strict() {
			all.settings.Repair.Sandbox, all.settings.Sources = "strict", other.settings.Sources
		}
	}
	all.openShadow()
	for _, other := range others {
		dir, _ := all.Rel(other.root)
		for _, c := range other.checks {
			c.Name, c.Group, c.Dir = c.Name+" ("+dir+")", c.Group+dir, path.Join(dir, c.Dir)
			if c.Settings.EnvFile != "" {
				c.Settings.EnvFile = path.Join(dir, c.Settings.EnvFile)
			}
			all.checks = append(all.checks, c)
		}
	}
	return all
}
