package preexisting

import (
	"path"
	"slices"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// upgraded returns a test for the problems whose age no check can tell. Where an install replaces
// the old version, the baseline meets the new one too, and fails just as today's code does.
func upgraded(toolchains toolchain.Set, change patch.Patch) func(problem.Problem) bool {
	var extensions []string
	for _, u := range toolchains.Upgrades(change) {
		if u.Toolchain.Libraries.Cached == nil {
			extensions = append(extensions, u.Toolchain.Extensions...)
		}
	}
	return func(p problem.Problem) bool {
		return len(extensions) > 0 && (!toolchains.IsSource(p.Path) || slices.Contains(extensions, path.Ext(p.Path)))
	}
}
