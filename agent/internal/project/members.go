package project

import (
	"path"
	"slices"
	"sync/atomic"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
)

// A focus is the part of a workspace that is checked from one of its members.
type focus struct {
	whole   *Project
	members toolchain.Graph
	member  string
	// checked are that member and all that depend on it.
	checked []string
}

// From returns the project as it is checked from one of its folders. In a member of a workspace, only that member
// and what depends on it are checked, and what they need is built. The root stays, and with it trust and the copy.
func (p *Project) From(dir string) *Project {
	if p.focus != nil {
		p = p.focus.whole
	}
	rel, inside := p.Rel(dir)
	if !inside || rel == "." || len(p.settings.Checks) > 0 || p.options.Empty {
		return p
	}
	for _, t := range p.toolchainsIn(p.root) {
		if t.Members == nil {
			continue
		}
		members := t.Members(p.root)
		if member := members.Owner(rel); member != "." {
			return p.focused(t, &focus{whole: p, members: members, member: member, checked: members.Dependents(member)})
		}
	}
	return p
}

func (p *Project) focused(t *toolchain.Toolchain, f *focus) *Project {
	if len(f.checked) == len(f.members) {
		return p
	}
	narrow, built := *p, f.members.Needed(f.checked)
	narrow.focus, narrow.checks, narrow.last = f, nil, new(atomic.Pointer[remembered])
	for _, c := range p.checks {
		members := f.checked
		if c.Stage.Compiles() {
			members = built
		}
		// A check at the root may be all that covers the member, so it stays.
		switch owner := f.members.Owner(path.Clean(c.Dir)); {
		case c.Group != groupOf(t, "."):
		case owner == ".":
			c.Members = members
		case !slices.Contains(members, owner):
			continue
		}
		narrow.checks = append(narrow.checks, c)
	}
	// Nothing checked must not pass for nothing wrong.
	if !slices.ContainsFunc(narrow.checks, func(c check.Check) bool { return !c.Covered }) {
		return p
	}
	return &narrow
}

// Member is the folder of the member from which the project is checked, or "" if all of it is.
func (p *Project) Member() string {
	if p.focus == nil {
		return ""
	}
	return p.focus.member
}

// Beyond returns the whole workspace if some of the paths can affect what p does not check, or else nil.
func (p *Project) Beyond(paths []string) *Project {
	f := p.focus
	unchecked := func(file string) bool {
		owner := f.members.Owner(file)
		return owner == "." || !slices.Contains(f.checked, owner)
	}
	if f == nil || !slices.ContainsFunc(paths, unchecked) {
		return nil
	}
	return f.whole
}
