package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/sandbox"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
	"selfrepair/internal/problem"
)

// sandboxed reports whether checks run in bubblewrap. It fails if they must and cannot.
func (p *Project) sandboxed() (bool, error) {
	if err := p.means.noBubblewrap; err != nil && p.strict() {
		return false, fmt.Errorf(`repair.sandbox is "strict" (from %s), but %w; install it, or set "auto"`,
			p.settings.Sources["repair.sandbox"], err)
	}
	return p.means.bubblewrap, nil
}

func (p *Project) strict() bool { return p.settings.Repair.Sandbox == "strict" }

// Isolation says in a line how the project's checks are kept from the user's files.
func (p *Project) Isolation() string {
	switch mounted, err := p.sandboxed(); {
	case err != nil:
		return "none, so nothing runs: " + err.Error()
	case mounted && p.strict():
		return "bubblewrap, with no network and no home folder"
	case mounted:
		return "bubblewrap, with the private copy at the project's own path"
	case p.settings.Repair.Sandbox == "off":
		return "a plain private copy, because the sandbox is off"
	case p.means.barrier != "":
		return fmt.Sprintf("%s around a plain private copy, because %v", p.means.barrier, p.means.noBubblewrap)
	}
	return fmt.Sprintf("a plain private copy, because %v, and %v", p.means.noBubblewrap, p.means.noBarrier)
}

func (p *Project) sandboxPlan(held *shadow.Copy) *sandbox.Plan {
	plan := &sandbox.Plan{Strict: p.strict(), Top: held.Top, Original: held.OriginalOf(held.Top), Mounts: held.Mounts,
		Writable: []string{held.Scratch}, Guarded: p.ownFolders(), Readable: p.requirements(p.root)}
	home, _ := os.UserHomeDir()
	if repository, ok := ignore.Repository(p.root); ok && !config.Within(repository, config.Canonical(home)) {
		gitDir, _ := ignore.GitDir(p.root)
		plan.Readable = append(plan.Readable, repository, gitDir)
		// A linked work tree's objects are two folders above its own.
		if exists(filepath.Join(gitDir, "commondir")) {
			plan.Readable = append(plan.Readable, filepath.Join(gitDir, "..", "..", "objects"))
		}
	}
	sources := slices.Clone(plan.Readable)
	for _, t := range p.Toolchains {
		if t.Folders == nil {
			continue
		}
		folders := t.Folders(p.root)
		plan.Readable = slices.Concat(plan.Readable, folders.Tools, folders.Dependencies)
		plan.Writable = append(plan.Writable, folders.Caches...)
		if !plan.Strict {
			plan.Writable = append(plan.Writable, folders.Dependencies...)
		}
	}
	if cache, err := os.UserCacheDir(); err == nil && !plan.Strict {
		plan.Writable = append(plan.Writable, cache)
		// A repository that is kept in the cache folder is no cache.
		plan.Guarded = append(plan.Guarded, slices.DeleteFunc(sources, func(dir string) bool {
			return config.Within(held.Top, dir) || !config.Within(config.Canonical(cache), dir)
		})...)
	}
	for _, dir := range p.settings.Repair.SandboxWritable {
		if rest, ok := strings.CutPrefix(dir, "~/"); ok {
			dir = filepath.Join(home, rest)
		}
		plan.Writable = append(plan.Writable, dir)
	}
	return plan
}

// isCache reports whether a path names a folder that a sandbox would let checks write, as GOPATH names the modules.
func (p *Project) isCache(held *shadow.Copy, path string) bool {
	return !config.Within(path, p.root) && slices.ContainsFunc(p.sandboxPlan(held).Writable, func(dir string) bool {
		return !config.Within(dir, p.root) && (config.Within(dir, path) || config.Within(path, dir))
	})
}

// SandboxAdvice names the setting that would help, if the sandbox may have caused a problem of this category.
func (p *Project) SandboxAdvice(category problem.Category) string {
	const cure = `add the folder to repair.sandbox_writable, or set repair.sandbox = "off".`
	// A barrier refuses a write in the same words as a file's own permissions do.
	if p.means.barrier != "" && category == problem.PermissionDenied {
		return " If that is a write outside the private copy, " + p.means.barrier + " blocked it: " + cure
	}
	if !p.means.bubblewrap {
		return ""
	}
	switch category {
	case problem.ReadOnly:
		return " The sandbox blocked this write: " + cure
	case problem.NoNetwork, problem.ConnectionRefused, problem.MissingTool, problem.MissingDependency, problem.Environment:
		if p.strict() {
			return ` The strict sandbox has no network and hides the home folder: repair.sandbox = "auto" allows both.`
		}
	}
	return ""
}
