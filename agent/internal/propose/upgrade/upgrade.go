// Package upgrade makes code follow a dependency, or a language, that has moved on.
//
// The change's manifests and lock files say what has moved. The package itself says what to write: by its
// declarations then and now, their notes, and its changelog. What no rule can follow is explained to the model.
package upgrade

import (
	"context"
	"path"
	"slices"

	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/agent/internal/workshop"
	"selfrepair/internal/problem"
)

// A Proposer is what it takes to follow an upgrade.
type Proposer struct {
	workshop.Workshop
	// Editable reports whether a patch may touch a file.
	Editable func(tree *shadow.Tree, file string) bool
}

// Propose implements propose.Proposer.
func (p Proposer) Propose(ctx context.Context, in propose.Input) (choices []propose.Choice, err error) {
	for _, j := range p.jobs(ctx, in) {
		for _, c := range slices.Concat(j.languageFixes(), j.newPaths(), j.newNames()) {
			choices = append(choices, propose.Choice{c})
		}
	}
	return choices, ctx.Err()
}

// A job is the work on one language in one state.
type job struct {
	Proposer
	*toolchain.Toolchain
	ctx      context.Context
	in       propose.Input
	upgrades []toolchain.Upgrade

	sources   map[string]*rewrite.Source
	imported  map[*rewrite.Source][]toolchain.Import
	finders   map[string]func(module string) (toolchain.Library, bool)
	libraries map[[2]string]*library
}

func (p Proposer) jobs(ctx context.Context, in propose.Input) (jobs []*job) {
	upgrades := p.Toolchains.Upgrades(p.Change().Patch)
	for _, t := range p.Toolchains {
		if t.Libraries == nil {
			continue
		}
		foreign := func(u toolchain.Upgrade) bool { return u.Toolchain != t }
		jobs = append(jobs, &job{Proposer: p, Toolchain: t, ctx: ctx, in: in,
			upgrades:  slices.DeleteFunc(slices.Clone(upgrades), foreign),
			imported:  map[*rewrite.Source][]toolchain.Import{},
			sources:   map[string]*rewrite.Source{},
			finders:   map[string]func(string) (toolchain.Library, bool){},
			libraries: map[[2]string]*library{}})
	}
	return jobs
}

// source returns a file of the project, or nil for one in another language.
func (j *job) source(file string) *rewrite.Source {
	if j.sources[file] == nil && slices.Contains(j.Extensions, path.Ext(file)) {
		if text, ok := j.in.Tree.Read(file); ok {
			j.sources[file] = rewrite.NewSource(file, text, j.Syntax)
		}
	}
	return j.sources[file]
}

// languageFixes needs no change, since the language may have moved on with the machine.
func (j *job) languageFixes() (all []propose.Candidate) {
	if j.Libraries.Mend == nil {
		return nil
	}
	for _, p := range j.in.Problems {
		if fix, ok := j.Libraries.Mend(j.in.Tree, p); ok {
			all = append(all, propose.Candidate{Edits: fix.Edits, Titles: []string{fix.Title},
				Claims: []problem.ID{p.ID()}, Evidence: propose.Evidence{Concern: fix.Concern}})
		}
	}
	return all
}
