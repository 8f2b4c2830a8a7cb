package rust

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
)

var (
	inAlloc = regexp.MustCompile(`^std::(vec|string|boxed|rc|borrow::(Cow|ToOwned)|` +
		`collections::(BTree|btree|Binary|VecDeque|Linked)|sync::(Arc|Weak)|alloc::[a-z]|ffi::CString)`)
	stdOnly = regexp.MustCompile(`^std::(io|fs|env|path|process|thread|os|net|collections|backtrace|` +
		`time::(Instant|System|UNIX)|sync::([A-Z]|mpsc)|ffi::Os)`)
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

var noStd = regexp.MustCompile(`(?m)^#!\[.*\bno_std\b`)

// usesCore reports whether a site's crate can be built without std, whatever its default features allow,
// or else whether the nearest file that imports from the standard library mostly calls it core.
func usesCore(site *rules.Site) bool {
	if slices.ContainsFunc(roots(site), func(f *rules.File) bool {
		return strings.Contains(f.Text, "no_std") &&
			noStd.MatchString(f.Text)
	}) {
		return true
	}
	for _, f := range append([]*rules.File{site.File}, site.Corpus().Files...) {
		if std, core := strings.Count("\n"+f.Text, "\nuse std::"),
			strings.Count("\n"+f.Text, "\nuse core::"); std+core > 0 {
			return core > std
		}
	}
	return false
}
