package rust

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
)

var reexportLine = regexp.MustCompile(`(?m)^pub(?:\(crate\))? use ([^;]*);`)

// weighReexports chooses between an item's own path and the crate root's re-export
// of it as the crate does for other such items. Without a habit, the path that was found stays first.
func weighReexports(site *rules.Site, moves []rules.Move) []rules.Move {
	if !slices.ContainsFunc(moves, func(m rules.Move) bool { return strings.HasPrefix(m.Module, "crate::") }) {
		return moves
	}
	other, short := map[string]string{}, map[string]bool{}
	for _, f := range roots(site) {
		for _, m := range reexportLine.FindAllStringSubmatch(f.Text, -1) {
			for _, path := range usePaths(m[1]) {
				if at := strings.LastIndex(path, "::"); at > 0 && !strings.Contains(path, " as ") {
					own, root := "crate::"+strings.TrimPrefix(strings.TrimPrefix(path, "crate::"), "self::"),
						"crate"+path[at:]
					other[own], other[root], short[root] = root, own, true
				}
			}
		}
	}
	byRoot, byModule := 0, 0
	for _, f := range site.Corpus().Files {
		for _, b := range site.Corpus().Bindings(f) {
			switch {
			case other[b.Module] == "" || !sameCrate(f.Path, site.Path):
			case short[b.Module]:
				byRoot++
			default:
				byModule++
			}
		}
	}
	habit, done := byRoot != byModule, map[string]bool{}
	var weighed []rules.Move
	for _, m := range moves {
		switch {
		case done[m.Module]:
		case other[m.Module] == "":
			weighed = append(weighed, m)
		default:
			rival := reimport(site, m, other[m.Module])
			if habit && short[m.Module] == (byRoot > byModule) {
				rival.Cost++
			} else if habit {
				m.Cost++
			}
			weighed, done[rival.Module] = append(weighed, m, rival), true
		}
	}
	return rules.Sort(weighed)
}
