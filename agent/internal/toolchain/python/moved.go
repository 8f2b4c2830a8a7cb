package python

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// moved lists the names that have left a standard module for another, and do there what they did.
var moved = []struct{ from, to, names string }{
	{"collections", "collections.abc", `AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection
		Container Coroutine Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView MutableMapping
		MutableSequence MutableSet Reversible Sequence Set Sized ValuesView`},
	{"fractions", "math", "gcd"},
	{"pipes", "shlex", "quote"},
	{"imp", "importlib", "reload"},
	{"cgi", "urllib.parse", "parse_qs parse_qsl"},
	{"urllib", "urllib.parse", "quote quote_plus unquote unquote_plus urlencode urljoin urlparse"},
	{"urllib", "urllib.request", "getproxies pathname2url url2pathname urlopen urlretrieve"},
}

// newHome returns the module to which a name has moved from another, or "".
func newHome(module, name string) string {
	for _, m := range moved {
		if m.from == module && slices.Contains(strings.Fields(m.names), name) {
			return m.to
		}
	}
	return ""
}

// movedMoves takes a name that has moved from its new home, and all such names of the file: a crash tells only of one.
func movedMoves(site *rules.Site) []rules.Move {
	if site.Problem.Category != problem.UnknownMember {
		return nil
	}
	name, title, own := site.Name.Text, "", imported(site.Corpus(), site.File)
	var edits []patch.Edit
	split := map[int]bool{}
	for _, b := range own {
		if home := newHome(b.Module, name); home != "" && (b.Item == "" || b.Item == name) {
			title = b.Module + "." + name + " → " + home + "." + name
		}
		if newHome(b.Module, b.Item) != "" && !split[b.Start] {
			edits, split[b.Start] = append(edits, splitImport(site, b, own)...), true
		}
		for _, m := range moved {
			if b.Item == "" && b.Name == m.from && b.Module == m.from {
				edits = append(edits, requalify(site, b, own, m.to)...)
			}
		}
	}
	if title == "" || len(edits) == 0 {
		return nil
	}
	move := site.Move(title, edits...)
	move.Cost = rules.ToolCost
	return []rules.Move{move}
}

// splitImport writes the statement of a binding anew, as one for each module that has its names today.
func splitImport(site *rules.Site, b rules.Binding, own []rules.Binding) []patch.Edit {
	items := map[string][]string{}
	for _, other := range own {
		if other.Start == b.Start {
			home := cmp.Or(newHome(other.Module, other.Item), other.Module)
			items[home] = append(items[home], item(other))
		}
	}
	old := strings.TrimRight(site.Text[b.Start:b.End], "\r\n")
	if len(items) == 1 {
		at := b.Start + strings.Index(old, " "+b.Module) + 1
		return []patch.Edit{{Start: at, End: at + len(b.Module), New: newHome(b.Module, b.Item)}}
	}
	if strings.ContainsAny(old, "#;") {
		return nil // a comment may belong to any of the names
	}
	var statements []string
	for _, home := range slices.Sorted(maps.Keys(items)) {
		statements = append(statements, "from "+home+" import "+strings.Join(items[home], ", "))
	}
	return []patch.Edit{{Start: b.Start, End: b.Start + len(old), New: strings.Join(statements, "\n")}}
}

// requalify selects from home all names that have moved there from a module, which a plain import binds.
func requalify(site *rules.Site, b rules.Binding, own []rules.Binding, home string) (edits []patch.Edit) {
	stillUsed := false
	for i, t := range site.Tokens {
		if t.Text != b.Name || rules.Selected(site.Tokens, i) ||
			slices.ContainsFunc(own, func(o rules.Binding) bool { return o.Start <= t.Start && t.Start < o.End }) {
			continue
		}
		if member, _, _ := strings.Cut(selected(site.Tokens[i+1:]), "."); newHome(b.Module, member) == home {
			edits = append(edits, patch.Edit{Start: t.Start, End: t.End(), New: home})
		} else {
			stillUsed = true
		}
	}
	importsHome := func(o rules.Binding) bool { return o.Module == home && o.Item == "" }
	switch {
	case len(edits) == 0 || slices.ContainsFunc(own, importsHome):
		return edits
	case stillUsed:
		added := addImport(site, rules.Binding{Name: strings.Split(home, ".")[0], Module: home})
		return append(edits, added.Edits[site.Path]...)
	}
	return append(edits, patch.Edit{Start: b.At, End: b.At + len(b.Name), New: home})
}
