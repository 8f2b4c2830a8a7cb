package repair

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/loop"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// adviseCommands adds to a result the commands that are left for the person to run. shown is the state that it shows.
func (s *search) adviseCommands(res *run.Result, shown *loop.State) {
	p, tree := s.Checker.Project, s.Checker.View.With(res.Patch)
	allowed := p.Settings().Repair.Install
	var parts, cures, installs []string
	for _, need := range p.Toolchains.Needs(tree, p.Checks(), shown.Open) {
		if cure := need.Toolchain.Manager.Cure(tree, need); cure != nil {
			cures = append(cures, cure.String())
			// Installing what is listed changes only the user's own folders, so consent would not help.
			changesFiles := need.Packages != nil || need.Toolchain.Manager.Install == nil ||
				slices.ContainsFunc(need.Problems, func(one problem.Problem) bool { return one.Symbol == "" })
			if changesFiles && !allowed {
				res.Install = append(res.Install, cure.String())
			}
		}
	}
	if cures != nil {
		parts = append(parts, "The package manager may have the cure: run "+strings.Join(cures, " and ")+".")
	}
	if res.Install != nil && s.inEditor {
		parts = append(parts, "With repair.install, selfrepair tries that in its private copy.")
	} else if res.Install != nil {
		parts = append(parts, "With --install, or repair.install, selfrepair tries that in its private copy.")
	}
	for _, install := range p.Toolchains.Installs(tree) {
		installs = append(installs, install.String())
	}
	if installs != nil {
		parts = append(parts, "Your installed packages are untouched: with the patch in place, run "+
			strings.Join(installs, " and ")+".")
	}
	g := s.Guard(tree)
	inGenerated := func(one problem.Problem) bool { return one.Path != "" && g.Generated(one.Path) }
	if i := slices.IndexFunc(shown.Open, inGenerated); i >= 0 && len(p.Settings().Fixers) == 0 {
		parts = append(parts, fmt.Sprintf("%s is generated: run its generator, or name that in a [[fixer]].",
			shown.Open[i].Path))
	}
	// The advice so far may end in a tool's own words, with no full stop.
	res.Advice = strings.TrimSpace(res.Advice + "\n" + strings.Join(parts, " "))
}
