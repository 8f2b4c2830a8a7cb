package typo

import (
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/symbols"
	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// binders are the words after which a name is declared, in one language or another.
var binders = strings.Fields("as class const def define enum fn for func function let mut static struct type var")

// readBinders finds the places where a name seems to be declared or assigned to.
func (c *corpus) readBinders() map[string][]place {
	found := map[string][]place{}
	for _, f := range c.Files {
		for i := 1; i+1 < len(f.Tokens); i++ {
			t, next := f.Tokens[i], f.Tokens[i+1].Text
			if t.Kind == lex.Name && (next == "=" || next == ":=" || slices.Contains(binders, f.Tokens[i-1].Text)) {
				found[t.Text] = append(found[t.Text], place{f.Path, t.Start})
			}
		}
	}
	return found
}

// bound reports whether the project declares the typed name in a place that is not taken for a typo too.
func (j *job) bound(r respelling) bool {
	respelt := map[place]bool{}
	for _, e := range r.Edits[r.file.Path] {
		respelt[place{r.file.Path, e.Start}] = true
	}
	return slices.ContainsFunc(j.corpus().binders()[r.typed], func(at place) bool {
		return !j.unknown[at] && !respelt[at]
	})
}

// declarationsOf lists those of a name, outside functions, whichever platform or feature they are for.
func (j *job) declarationsOf(name string) []*symbols.Declaration {
	c := j.corpus()
	if found, known := c.declarations[name]; known || c.Count(name) <= j.missed[name] {
		return found
	}
	c.declarations[name] = nil
	for _, f := range c.Files {
		if c.in(f)[name].plain == 0 {
			continue
		}
		if _, read := c.outlines[f]; !read {
			c.outlines[f] = map[string][]*symbols.Declaration{}
			for _, d := range symbols.Declared(j.language, f.Path, f.Text) {
				c.outlines[f][d.Name] = append(c.outlines[f][d.Name], d)
			}
		}
		c.declarations[name] = append(c.declarations[name], c.outlines[f][name]...)
	}
	return c.declarations[name]
}

// declaredElsewhere says where the project declares the unknown name, if that is where the site looks for it.
// The declaration must then be one that this build leaves out.
func (j *job) declaredElsewhere(s *site, r respelling) string {
	if s.Problem.Category == problem.WrongKind {
		return ""
	}
	qualifier := ""
	if s.member() && r.at > 1 {
		qualifier = r.file.Tokens[r.at-2].Text
	}
	for _, d := range j.declarationsOf(r.typed) {
		var sought bool
		switch dir := path.Dir(d.Path); {
		case d.Owner != "":
			sought = s.member() && lastPart(d.Owner) == lastPart(s.Problem.Owner)
		case s.member():
			sought = qualifier == path.Base(dir) || qualifier+path.Ext(d.Path) == path.Base(d.Path)
		default:
			// Where the name can be imported, that move is weighed against this one.
			sought = d.Path == s.Path || j.language.ByFolder && dir == path.Dir(s.Path) ||
				!spell.Jumbles(r.typed, r.Meant) && !slices.ContainsFunc(s.Moves, j.imports)
		}
		// What is private to its owner may well have a public twin in another case.
		if sought && (!s.member() || !strings.EqualFold(r.typed, r.Meant)) && !j.unknownIn(d) {
			return d.Path + " declares it, where this build does not see it"
		}
	}
	return ""
}

// unknownIn reports whether a tool takes what looks like a declaration for a use.
func (j *job) unknownIn(d *symbols.Declaration) bool {
	return j.unknown[place{d.Path, d.Start + strings.Index(j.read(d.Path)[d.Start:d.End], d.Name)}]
}

func lastPart(name string) string {
	name, _, _ = strings.Cut(name, "<")
	return name[strings.LastIndexFunc(name, func(r rune) bool { return !lex.IsName(r) })+1:]
}

// hiddenInLibrary says where a standard header or a dependency has the unknown name, out of this build's sight.
func (j *job) hiddenInLibrary(s *site, r respelling) string {
	if s.Problem.Hidden {
		return "the compiler says that it exists, behind a feature or a setting that is off"
	}
	if j.Hidden == nil || spell.Jumbles(r.typed, r.Meant) || s.Problem.Category == problem.WrongKind {
		return ""
	}
	if j.hidden == nil {
		j.hidden = j.Hidden(j.ctx, j.project)
	}
	return j.hidden(&s.Site)
}
