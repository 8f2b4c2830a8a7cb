package rust

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
)

var reexportLine = regexp.MustCompile(`(?m)^pub(?:\(crate\))? use ([^;]*);`)

// weighReexports chooses between an item's own path and the crate root's re-export
// of it as the crate does for other such items. Without a clear habit the two tie.
func weighReexports(choice rules.Choice, c *rules.Corpus) rules.Choice {
	if !slices.ContainsFunc(choice, func(one rules.Candidate) bool { return strings.HasPrefix(imports(one), "crate::") }) {
		return choice
	}
	other, short := map[string]string{}, map[string]bool{}
	var used []string
	for _, f := range c.Files {
		if !sameCrate(f.Path, c.Files[0].Path) {
			continue
		}
		for _, m := range useLine.FindAllStringSubmatch(f.Text, -1) {
			used = append(used, usePaths(m[1])...)
		}
		for _, m := range reexportLine.FindAllStringSubmatch(f.Text, -1) {
			for _, path := range usePaths(m[1]) {
				if at := strings.LastIndex(path, "::"); at > 0 && strings.HasSuffix("/"+f.Path, "/lib.rs") && !strings.Contains(path, " as ") {
					own, root := "crate::"+strings.TrimPrefix(strings.TrimPrefix(path, "crate::"), "self::"), "crate"+path[at:]
					other[own], other[root], short[root] = root, own, true
				}
			}
		}
	}
	byRoot, byModule := 0, 0
	for _, path := range used {
		if short[path] {
			byRoot++
		} else if other[path] != "" {
			byModule++
		}
	}
	for i := range choice {
		path := imports(choice[i])
		if other[path] == "" {
			continue
		}
		// The short path is the one that tools write, so it takes more to show a habit.
		rival := reimport(choice[i], other[path])
		if habit := byModule > 0 && byRoot == 0 || byRoot > 2 && byModule == 0; habit && short[path] == (byRoot > 0) {
			rival.Cost++
		} else if habit {
			choice[i].Cost++
		}
		choice = append(choice, rival)
	}
	return choice.Sorted()
}
