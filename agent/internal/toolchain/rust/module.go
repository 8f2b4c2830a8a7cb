package rust

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
)

var itemWords = strings.Fields("fn struct enum union trait type const static mod")

// conditional finds what cfg attributes apply to, and the whole file if one applies to its module.
// The checks compile the tests, so a plain cfg(test) hides nothing.
func conditional(tree *shadow.Tree, f *rules.File) []toolchain.Region {
	regions := gated(f)
	dir := moduleFolder(f.Path)
	declared := regexp.MustCompile(`\bmod\s+` + regexp.QuoteMeta(path.Base(dir)) + `\s*;$`)
	text, _ := tree.Read(moduleFile(tree, path.Dir(dir)))
	for _, r := range gated(rules.NewFile("", text, syntax)) {
		if declared.MatchString(text[r.Start:r.End]) {
			return append(regions, toolchain.Region{Start: -1, End: len(f.Text)})
		}
	}
	return regions
}

func gated(f *rules.File) (regions []toolchain.Region) {
	tokens := f.Tokens
	for i := 2; i+3 < len(tokens); i++ {
		switch {
		case tokens[i].Text == "cfg_if" && tokens[i+1].Text == "!":
			last := through(tokens, i, "}")
			regions = append(regions, toolchain.Region{Start: tokens[i].Start, End: tokens[last].End()})
		case tokens[i].Text != "cfg" || tokens[i-1].Text != "[" || tokens[i+2].Text == "test":
		case tokens[i-2].Text == "!":
			regions = append(regions, toolchain.Region{Start: -1, End: len(f.Text)})
		default:
			last := gatedEnd(tokens, through(tokens, i-1, "]")+1)
			regions = append(regions, toolchain.Region{Start: tokens[i-2].Start, End: tokens[last].End()})
		}
	}
	return regions
}

// gatedEnd returns the last token of the item, statement, arm or field that starts at one.
func gatedEnd(tokens []lex.Token, first int) int {
	last := through(tokens, first, "};,")
	// A comma ends no item and no let, which may have one between angle brackets.
	if slices.ContainsFunc(tokens[min(first, last):last], func(t lex.Token) bool {
		return t.Text == "impl" || t.Text == "use" || slices.Contains(itemWords, t.Text) || t.Text == "let"
	}) {
		last = through(tokens, first, "};")
	}
	for last+1 < len(tokens) && tokens[last].Text == "}" &&
		slices.Contains([]string{"else", ".", ";"}, tokens[last+1].Text) {
		last = through(tokens, last+1, "};")
	}
	return last
}

// moduleFolder returns the folder that holds the submodules of a file.
func moduleFolder(file string) string {
	if slices.Contains([]string{"mod.rs", "lib.rs", "main.rs"}, path.Base(file)) {
		return path.Dir(file)
	}
	return strings.TrimSuffix(file, ".rs")
}

// moduleFile is the reverse of moduleFolder. It returns "" if there is no such file.
func moduleFile(tree *shadow.Tree, dir string) string {
	for _, file := range []string{dir + ".rs", dir + "/mod.rs", dir + "/lib.rs", dir + "/main.rs"} {
		if _, found := tree.Stat(file); found {
			return file
		}
	}
	return ""
}

var formatField = regexp.MustCompile(`\{\{|\{([\pL_][\pL\d_]*)[:}]`)

func module(tree *shadow.Tree, f *rules.File) toolchain.Module {
	m, tokens := toolchain.Module{Compiled: true}, f.Tokens
	// local holds the names that the item under way binds for itself.
	local, first, depth := map[string]bool{}, 0, 0
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		depth += lex.Nesting(t)
		switch {
		case t.Text == "use" && i+2 < len(tokens):
			last := max(through(tokens, i, ";"), i+1)
			for _, one := range useImports(tree, f, tokens[i+1:last], depth == 0) {
				m.Imports, m.Open = append(m.Imports, one), m.Open || one.Item == "*" && depth == 0
				local[one.Name] = depth > 0
				if depth == 0 {
					m.Declare(one.Name, one.At)
				}
			}
			i = last
		case depth == 0 && (t.Text == "}" || t.Text == ";"):
			own := slices.DeleteFunc(m.Uses[first:], func(u toolchain.Use) bool { return local[u.Text] })
			m.Uses, first, local = m.Uses[:first+len(own)], first+len(own), map[string]bool{}
		case t.Kind == lex.String:
			for _, name := range toolchain.Interpolated(t, formatField) {
				m.Uses = append(m.Uses, toolchain.Use{Token: name})
			}
		case t.Kind != lex.Name || i == 0 || i+1 == len(tokens) || rules.Selected(tokens, i):
		case t.Text == "crate" || t.Text == "super":
			end := i + 1
			for end+1 < len(tokens) && tokens[end].Text == "::" {
				end += 2
			}
			// A path in code takes an item just as an import does.
			one := pathImport(tree, f.Path, strings.Join(lex.Texts(tokens[i:end]), ""))
			one.At = t.Start
			m.Imports = append(m.Imports, one)
		case slices.Contains(itemWords, tokens[i-1].Text):
			if depth == 0 {
				m.Declare(t.Text, t.Start)
			}
		case tokens[i+1].Text == ":" || tokens[i-1].Text == "let":
		default:
			m.Uses = append(m.Uses, toolchain.Use{Token: t})
		}
	}
	return m
}

// useImports reads the tokens between "use" and its semicolon.
func useImports(tree *shadow.Tree, f *rules.File, tokens []lex.Token, top bool) (all []toolchain.Import) {
	if len(tokens) == 0 {
		return nil
	}
	for _, written := range usePaths(f.Text[tokens[0].Start:tokens[len(tokens)-1].End()]) {
		full, _, _ := strings.Cut(written, " as ")
		i := toolchain.Import{Source: full}
		// In an inline module, super is the file itself.
		if top || !strings.HasPrefix(full, "super") {
			i = pathImport(tree, f.Path, full)
		}
		i.At, i.Shared = tokens[0].Start, top
		if name := written[strings.LastIndexAny(written, ": ")+1:]; name != "*" && name != "_" {
			i.Name = name
			if at := slices.IndexFunc(tokens, func(t lex.Token) bool { return t.Text == name }); at >= 0 {
				i.At = tokens[at].Start
			}
		} else {
			i.Shared = false
		}
		i.Serves = sync.OnceValue(func() *regexp.Regexp { return serves(tree, i) })
		all = append(all, i)
	}
	return all
}

// pathImport finds the project's file that a path leads into, and the item that it takes from that.
func pathImport(tree *shadow.Tree, file, full string) toolchain.Import {
	parts, dir := strings.Split(full, "::"), moduleFolder(file)
	i := toolchain.Import{Source: full}
	if parts[len(parts)-1] == "*" {
		i.Item = "*"
	}
	for k, part := range parts {
		next := path.Join(dir, part)
		switch root, _, inSource := strings.Cut("/"+file, "/src/"); {
		case part == "crate" && inSource:
			next = path.Join(".", root, "src")
		case part == "super":
			next = path.Dir(dir)
		case part == "self":
			next = dir
		}
		if moduleFile(tree, next) == "" {
			if k > 0 {
				i.File, i.Item = moduleFile(tree, dir), part
			}
			break
		}
		dir = next
	}
	return i
}

var (
	anyName   = regexp.MustCompile(`.`)
	anyMethod = regexp.MustCompile(`(\.|::)[a-z_]\w*\s*(\(|::<)|\bwrite(ln)?!`)
	// standardTraits are those outside the prelude that are imported for their methods.
	standardTraits = regexp.MustCompile(`::(Write|Read|BufRead|Seek|FromStr|Error|Hash|Hasher|` +
		`Borrow(Mut)?|Deref(Mut)?|Try(From|Into)|IsTerminal|\w+Ext|\w+Raw\w+)$`)
)

// serves returns what code looks like that needs an import without naming it: any, for a glob, and a call, for a trait.
func serves(tree *shadow.Tree, i toolchain.Import) *regexp.Regexp {
	item := i.Source[strings.LastIndex(i.Source, ":")+1:]
	text, own := tree.Read(i.File)
	switch {
	case item == "*":
		return anyName
	case item == strings.ToLower(item), own && !strings.Contains(text, "trait "+item),
		standard.MatchString(i.Source) && !standardTraits.MatchString(i.Source):
		return nil
	}
	return anyMethod
}
