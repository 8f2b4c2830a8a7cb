package project

import (
	"path/filepath"
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/sandbox"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/ignore"
)

// means are what keeps a project's checks from the user's files. They are looked for
// whenever it is opened, and then hold, since the shadow is laid out for them.
type means struct {
	bubblewrap bool
	// barrier names what stands in for bubblewrap, if anything does.
	barrier string
	// noBubblewrap and noBarrier say why there is none.
	noBubblewrap, noBarrier error
}

func findMeans(setting string) (m means) {
	if setting == "off" {
		return m
	}
	_, m.noBubblewrap = check.FindBubblewrap()
	m.bubblewrap = m.noBubblewrap == nil
	if !m.bubblewrap && setting != "strict" {
		m.barrier, m.noBarrier = check.FindBarrier()
	}
	return m
}

// barrier lets a check in the plain copy write where it could under bubblewrap.
func (p *Project) barrier(held *shadow.Copy) *sandbox.Barrier {
	plan := p.sandboxPlan(held)
	guarded := slices.Concat(plan.Guarded, p.requirements(p.root), []string{p.root, p.workspace()})
	if gitDir, ok := ignore.GitDir(p.root); ok {
		guarded = append(guarded, gitDir)
		// That of a linked work tree lies in the repository's own.
		if exists(filepath.Join(gitDir, "commondir")) {
			guarded = append(guarded, filepath.Join(gitDir, "..", ".."))
		}
	}
	return sandbox.NewBarrier(filepath.Dir(held.Scratch), plan.Writable, guarded)
}
