package rust

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
)

var (
	inAlloc = regexp.MustCompile(`^std::(vec|string|boxed|rc|borrow::(Cow|ToOwned)|collections::(BTree|btree|Binary|VecDeque|Linked)|sync::(Arc|Weak)|alloc::[a-z]|ffi::CString)`)
	stdOnly = regexp.MustCompile(`^std::(io|fs|env|path|process|thread|os|net|collections|backtrace|time::(Instant|System|UNIX)|sync::([A-Z]|mpsc)|ffi::Os)`)
)

// portable is the path of an item of std as a crate that does without std writes it.
func portable(path string, c *rules.Corpus) string {
	rest, ok := strings.CutPrefix(path, "std::")
	if !ok || !inAlloc.MatchString(path) && stdOnly.MatchString(path) {
		return path
	} else if !inAlloc.MatchString(path) {
		return "core::" + rest
	}
	for _, f := range c.Files {
		for _, root := range []string{"alloc::", "crate::alloc::"} {
			if strings.Contains(f.Text, "use "+root) {
				return root + rest
			}
		}
	}
	return path
}

// withoutStd adds the portable form of each import. With a feature that links std, rustc names only that, and it would break the crate's other builds.
func withoutStd(choice rules.Choice, c *rules.Corpus) rules.Choice {
	for _, candidate := range choice {
		if path := imports(candidate); portable(path, c) != path {
			choice = append(choice, reimport(candidate, portable(path, c)))
		}
	}
	return choice
}

var noStd = regexp.MustCompile(`(?m)^#!\[.*\bno_std\b`)

// standardRoot is "core" in a crate that can be built without std, whatever its default features
// allow. Otherwise it is the name under which the nearest file that imports from the standard library mostly does so.
func standardRoot(c *rules.Corpus) string {
	if slices.ContainsFunc(c.Files, func(f rules.File) bool { return sameCrate(f.Path, c.Files[0].Path) && noStd.MatchString(f.Text) }) {
		return "core"
	}
	for _, f := range c.Files {
		if std, core := strings.Count("\n"+f.Text, "\nuse std::"), strings.Count("\n"+f.Text, "\nuse core::"); core > std {
			return "core"
		} else if std > 0 {
			break
		}
	}
	return "std"
}
