package python

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
)

// item is what an import statement lists for a binding. One of a plain import has no Item.
func item(b rules.Binding) string {
	listed := cmp.Or(b.Item, b.Module)
	if first, _, _ := strings.Cut(listed, "."); first != b.Name {
		return listed + " as " + b.Name
	}
	return listed
}

func statement(b rules.Binding) string {
	if b.Item == "" {
		return "import " + item(b)
	}
	return "from " + b.Module + " import " + item(b)
}

var (
	importStatement = regexp.MustCompile(`^(?:from +([\w.]+) +)?import +(\([^()]*\)|[^\n#;]*).*\n?`)
	importItem      = regexp.MustCompile(`#.*|([\w.]+)(?: +as +(\w+))?`)
	definition      = regexp.MustCompile(`^(?:(?:async +)?def|class) +(\w+)|^(\w+) *(?::[^=\n]+)?=[^=]`)
)

// bindings are what a file's top-level statements import and define.
func bindings(f *rules.File) (all []rules.Binding) {
	for _, t := range f.Tokens {
		if t.Kind != lex.Name || t.Start > 0 && f.Text[t.Start-1] != '\n' {
			continue
		}
		rest := f.Text[t.Start:]
		if m := definition.FindStringSubmatch(rest); m != nil {
			all = append(all, rules.Binding{Name: m[1] + m[2], Item: m[1] + m[2], File: f})
		}
		s := importStatement.FindStringSubmatchIndex(rest)
		if s == nil {
			continue
		}
		list := rest[s[4]:s[5]]
		for _, m := range importItem.FindAllStringSubmatchIndex(list, -1) {
			if m[2] < 0 {
				continue
			}
			b := rules.Binding{Module: list[m[2]:m[3]], File: f, At: t.Start + s[4] + max(m[2], m[4]), Start: t.Start,
				End: t.Start + s[1]}
			b.Name, _, _ = strings.Cut(b.Module, ".")
			if s[2] >= 0 {
				b.Module, b.Item = rest[s[2]:s[3]], b.Module
			}
			if m[4] >= 0 {
				b.Name = list[m[4]:m[5]]
			}
			all = append(all, b)
		}
	}
	return all
}

func imported(c *rules.Corpus, f *rules.File) []rules.Binding {
	return slices.DeleteFunc(slices.Clone(c.Bindings(f)), func(b rules.Binding) bool { return b.Module == "" })
}

// The groups in which isort puts imports.
const (
	futureGroup = iota
	standardGroup
	otherGroup
	relativeGroup
)

func group(module string) int {
	switch top, _, _ := strings.Cut(module, "."); {
	case top == "__future__":
		return futureGroup
	case top == "":
		return relativeGroup
	case slices.Contains(standardModules, top):
		return standardGroup
	}
	return otherGroup
}

func byImportOrder(a, b rules.Binding) int {
	return cmp.Or(cmp.Compare(group(a.Module), group(b.Module)), cmp.Compare(min(len(a.Item), 1), min(len(b.Item), 1)),
		cmp.Compare(strings.ToLower(a.Module), strings.ToLower(b.Module)),
		cmp.Compare(strings.ToLower(a.Item), strings.ToLower(b.Item)))
}

// addImport puts an import where isort would, so that it trades no error for a linter's complaint.
func addImport(site *rules.Site, b rules.Binding) rules.Move {
	title, line := "add "+statement(b), statement(b)+"\n"
	own := slices.DeleteFunc(imported(site.Corpus(), site.File), func(o rules.Binding) bool {
		return o.Start > site.Name.Start
	})
	next := slices.IndexFunc(own, func(o rules.Binding) bool { return byImportOrder(b, o) < 0 })
	if next < 0 {
		next = len(own)
	}
	joins := func(o rules.Binding) bool {
		return b.Item != "" && o.Item != "" && o.Module == b.Module &&
			!strings.Contains(site.Text[o.Start:o.End], "(") && !oneNamePerLine(site.Corpus())
	}
	switch {
	case next > 0 && joins(own[next-1]):
		at := own[next-1].At + len(own[next-1].Name)
		return site.Replace(title, at, at, ", "+item(b))
	case next < len(own) && joins(own[next]) && own[next].Name == own[next].Item:
		return site.Replace(title, own[next].At, own[next].At, item(b)+", ")
	case next > 0 && group(own[next-1].Module) == group(b.Module):
		return site.Replace(title, own[next-1].End, own[next-1].End, line)
	case next < len(own) && group(own[next].Module) == group(b.Module):
		return site.Replace(title, own[next].Start, own[next].Start, line)
	case next > 0:
		// A deleted import leaves the blank lines of its group behind.
		rest, at := site.Text[own[next-1].End:], own[next-1].End
		if strings.HasPrefix(rest, "\n\n\n") || strings.HasPrefix(rest, "\n\n") && next < len(own) {
			return site.Replace(title, at+1, at+1, line)
		}
		return site.Replace(title, at, at, "\n"+line)
	case len(own) > 0:
		return site.Replace(title, own[0].Start, own[0].Start, line+"\n")
	}
	tokens := site.Tokens
	if len(tokens) > 1 && tokens[0].Kind == lex.String {
		tokens = tokens[1:]
	}
	at, _ := lines.Span(site.Text, lines.Of(site.Text, tokens[0].Start))
	// Linters want two blank lines between the imports and a definition.
	if slices.Contains([]string{"def", "async", "class", "@"}, tokens[0].Text) {
		line += "\n"
	}
	return site.Replace(title, at, at, line+"\n")
}

// oneNamePerLine reports whether the project repeats a module rather than list its names.
func oneNamePerLine(c *rules.Corpus) bool {
	habit := 0
	for _, f := range c.Files {
		all := imported(c, f)
		for i := 1; i < len(all); i++ {
			if all[i].Start == all[i-1].Start {
				habit--
			} else if all[i].Module == all[i-1].Module {
				habit++
			}
		}
	}
	return habit > 0
}
