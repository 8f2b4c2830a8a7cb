package upgrade

import (
	"slices"
	"strings"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
)

// newPaths takes every import of a package to the path of its new major version.
func (j *job) newPaths() (all []propose.Candidate) {
	for _, u := range j.upgrades {
		if u.Was.Name == u.Now.Name {
			continue
		}
		c := propose.Candidate{Edits: patch.Edits{}, Titles: []string{u.Was.Name + " → " + u.Now.Name}}
		for _, file := range j.in.Tree.Paths() {
			if edits := j.repath(file, u); len(edits) > 0 && j.Editable(j.in.Tree, file) {
				c.Edits[file] = edits
			}
		}
		for _, p := range j.in.Problems {
			if c.Edits[p.Path] != nil && strings.Contains(p.Message, u.Now.Family) {
				c.Claims = append(c.Claims, p.ID())
			}
		}
		if c.FromChange = true; len(c.Claims) > 0 {
			all = append(all, c)
		}
	}
	return all
}

func (j *job) repath(file string, u toolchain.Upgrade) (edits []patch.Edit) {
	s := j.source(file)
	if s == nil || !strings.Contains(s.Text, u.Was.Name) {
		return nil
	}
	for _, i := range j.Module(j.in.Tree, s.File).Imports {
		rest, inside := strings.CutPrefix(i.Source+"/", u.Was.Name+"/")
		if !inside || strings.HasPrefix(i.Source+"/", u.Now.Name+"/") {
			continue
		}
		// Another module may lie under the old path, and the new version may lack the package.
		own := func(l *library) bool { return l.Name != u.Was.Name }
		now := j.open(file, strings.TrimSuffix(u.Now.Name+"/"+rest, "/"))
		if len(now) == 0 || len(now[0].now().code) == 0 || slices.ContainsFunc(j.open(file, i.Source), own) {
			continue
		}
		start := i.At + strings.Index(s.Text[i.At:], i.Source)
		edits = append(edits, patch.Edit{Start: start, End: start + len(u.Was.Name), New: u.Now.Name})
	}
	return edits
}
