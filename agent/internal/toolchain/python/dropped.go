package python

import (
	"fmt"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

// droppedIn lists the standard modules that each version of Python has removed.
var droppedIn = map[string]string{
	"3.9":  "dummy_threading",
	"3.10": "formatter parser symbol",
	"3.11": "binhex",
	"3.12": "asynchat asyncore distutils imp smtpd",
	"3.13": `aifc audioop cgi cgitb chunk crypt imghdr lib2to3 mailcap msilib nis nntplib ossaudiodev pipes sndhdr spwd
		sunau telnetlib uu xdrlib`,
}

// successors says what takes the place of a dropped module, where something does.
var successors = map[string]string{
	"asynchat": "asyncio", "asyncore": "asyncio", "cgi": "urllib.parse and email.message", "crypt": "hashlib",
	"distutils": "setuptools, shutil and sysconfig", "dummy_threading": "threading", "imp": "importlib",
	"mailcap": "mimetypes", "parser": "ast", "pipes": "shlex and subprocess", "uu": "base64",
}

// explainDropped reports whether a missing module is a standard one that this Python has dropped, and says so in p.
func explainDropped(_ *check.Session, p *problem.Problem, name string) bool {
	for version, names := range droppedIn {
		if !slices.Contains(strings.Fields(names), name) {
			continue
		}
		note := fmt.Sprintf(" (Python %s removed this standard module", version)
		if successors[name] != "" {
			note += "; see " + successors[name]
		}
		first, rest, _ := strings.Cut(p.Message, "\n")
		p.Message = strings.TrimSuffix(first+note+")\n"+rest, "\n")
		p.Facts = problem.Facts{Category: problem.UnknownModule, Symbol: name, Hidden: true}
		return true
	}
	return false
}

// replaceDropped imports the successor of a dropped module, if that has all that a file takes from it.
func replaceDropped(tree *shadow.Tree, p problem.Problem) (problem.Fix, bool) {
	if p.Category != problem.UnknownModule || !p.Hidden {
		return problem.Fix{}, false
	}
	for _, at := range append([]problem.Place{{Path: p.Path}}, p.Related...) {
		text, _ := tree.Read(at.Path)
		if home, edits := rehome(rules.NewFile(at.Path, text, syntax), p.Symbol); home != "" {
			return problem.Fix{Title: p.Symbol + " → " + home, Edits: patch.Edits{at.Path: edits}}, true
		}
	}
	return problem.Fix{}, false
}

// rehome returns the one module that has all which a file uses of another, and the edits that lead there.
func rehome(f *rules.File, old string) (home string, edits []patch.Edit) {
	var homes []string
	for i, t := range f.Tokens {
		if t.Text != old || rules.Selected(f.Tokens, i) {
			continue
		}
		edits = append(edits, patch.Edit{Start: t.Start, End: t.End()})
		if member := selected(f.Tokens[i+1:]); member != "" {
			homes = append(homes, newHome(old, member))
		} else if i == 0 || f.Tokens[i-1].Text != "import" && f.Tokens[i-1].Text != "from" {
			return "", nil
		}
	}
	var plain, has []rules.Binding
	for _, b := range bindings(f) {
		switch {
		case b.Module == old && b.Item != "":
			homes = append(homes, newHome(old, b.Item))
		case b.Module == old && b.Name != old:
			return "", nil
		case b.Module == old:
			plain = append(plain, b)
		default:
			has = append(has, b)
		}
	}
	if homes = slices.Compact(homes); len(homes) != 1 {
		return "", nil
	}
	home = homes[0]
	again := slices.ContainsFunc(has, func(b rules.Binding) bool { return b.Name == home && b.Module == home })
	for i, e := range edits {
		edits[i].New = home
		for _, b := range plain {
			if again && b.At == e.Start && strings.TrimRight(f.Text[b.Start:b.End], "\r\n") == "import "+old {
				edits[i] = patch.Edit{Start: b.Start, End: b.End}
			}
		}
	}
	return home, edits
}
