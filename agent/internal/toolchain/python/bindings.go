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

// A binding is one name that a top-level import brings in. A plain import has no name.
type binding struct {
	module, name, alias string
	// at is the offset of the bound name, and start and end are those of the statement's lines.
	at, start, end int
}

func (b binding) bound() string { return cmp.Or(b.alias, b.name, strings.Split(b.module, ".")[0]) }

func (b binding) item() string {
	if b.alias != "" && b.alias != b.name {
		return cmp.Or(b.name, b.module) + " as " + b.alias
	}
	return cmp.Or(b.name, b.module)
}

func (b binding) String() string {
	if b.name == "" {
		return "import " + b.item()
	}
	return "from " + b.module + " import " + b.item()
}

var (
	importStatement = regexp.MustCompile(`(?m)^(?:from +([\w.]+) +)?import +(\([^()]*\)|[^\n#;]*).*\n?`)
	importItem      = regexp.MustCompile(`#.*|([\w.]+)(?: +as +(\w+))?`)
)

func bindings(text string) (all []binding) {
	tokens := syntax.Code(text)
	for _, s := range importStatement.FindAllStringSubmatchIndex(text, -1) {
		if len(lex.Between(tokens, s[0], s[0]+1)) == 0 {
			continue // an example in a docstring
		}
		list := text[s[4]:s[5]]
		for _, m := range importItem.FindAllStringSubmatchIndex(list, -1) {
			if m[2] < 0 {
				continue
			}
			b := binding{module: list[m[2]:m[3]], at: s[4] + max(m[2], m[4]), start: s[0], end: s[1]}
			if s[2] >= 0 {
				b.module, b.name = text[s[2]:s[3]], b.module
			}
			if m[4] >= 0 {
				b.alias = list[m[4]:m[5]]
			}
			all = append(all, b)
		}
	}
	return all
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

func byImportOrder(a, b binding) int {
	return cmp.Or(cmp.Compare(group(a.module), group(b.module)), cmp.Compare(min(len(a.name), 1), min(len(b.name), 1)),
		cmp.Compare(strings.ToLower(a.module), strings.ToLower(b.module)), cmp.Compare(strings.ToLower(a.name), strings.ToLower(b.name)))
}

// addImport puts an import where isort would, so that it trades no error for a linter's complaint.
func addImport(site rules.Site, b binding) rules.Move {
	title, line := "add "+b.String(), b.String()+"\n"
	own := slices.DeleteFunc(bindings(site.Text), func(o binding) bool { return o.start > site.Name.Start })
	next := slices.IndexFunc(own, func(o binding) bool { return byImportOrder(b, o) < 0 })
	if next < 0 {
		next = len(own)
	}
	joins := func(o binding) bool {
		return b.name != "" && o.name != "" && o.module == b.module && !strings.Contains(site.Text[o.start:o.end], "(") && !oneNamePerLine(site.Corpus())
	}
	switch {
	case next > 0 && joins(own[next-1]):
		at := own[next-1].at + len(own[next-1].bound())
		return edit(title, at, at, ", "+b.item())
	case next < len(own) && joins(own[next]) && own[next].alias == "":
		return edit(title, own[next].at, own[next].at, b.item()+", ")
	case next > 0 && group(own[next-1].module) == group(b.module):
		return edit(title, own[next-1].end, own[next-1].end, line)
	case next < len(own) && group(own[next].module) == group(b.module):
		return edit(title, own[next].start, own[next].start, line)
	case next > 0:
		// A deleted import leaves the blank lines of its group behind.
		rest, at := site.Text[own[next-1].end:], own[next-1].end
		if strings.HasPrefix(rest, "\n\n\n") || strings.HasPrefix(rest, "\n\n") && next < len(own) {
			return edit(title, at+1, at+1, line)
		}
		return edit(title, at, at, "\n"+line)
	case len(own) > 0:
		return edit(title, own[0].start, own[0].start, line+"\n")
	}
	tokens := syntax.Code(site.Text)
	if len(tokens) > 1 && tokens[0].Kind == lex.String {
		tokens = tokens[1:]
	}
	at, _ := lines.Span(site.Text, lines.Of(site.Text, tokens[0].Start))
	return edit(title, at, at, line+"\n")
}

// oneNamePerLine reports whether the project repeats a module rather than list its names.
func oneNamePerLine(c *rules.Corpus) bool {
	habit := 0
	for _, f := range c.Files {
		all := bindings(f.Text)
		for i := 1; i < len(all); i++ {
			if all[i].start == all[i-1].start {
				habit--
			} else if all[i].module == all[i-1].module {
				habit++
			}
		}
	}
	return habit > 0
}
