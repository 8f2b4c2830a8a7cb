package node

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
)

var (
	// loadingStatement matches an import or a re-export: its keyword, "type", the clause and the module.
	loadingStatement = regexp.MustCompile(
		`^(import|export)\s*(type\s)?\s*(?:([\pL\d_$\s,*]*(?:\{[^{}]*\})?)\s*from\s*)?["']([^"'\n]+)["']`)
	templateField = regexp.MustCompile(`\$\{\s*([\pL_$][\pL\d_$]*)`)
	// callStatement matches a call at the top level, and an assignment to a part of something.
	callStatement = regexp.MustCompile(`(?m)^\x{feff}?(await |void )?[\pL_$][\pL\d_$]*(\(|\.[\pL\d_$.]+\s*[(=])`)
	actingName    = regexp.MustCompile(`(?i)\.(css|scss|less)$|polyfill|shim|(^|/)(register|auto|config)$`)

	declarers = strings.Fields("const let var class enum function interface type namespace")
	listMarks = strings.Fields("( , { [ ...")
	// provided are the globals that are often imported as well.
	provided = strings.Fields(`fetch Request Response Headers URL URLSearchParams Buffer TextEncoder TextDecoder Blob
		FormData AbortController WebSocket crypto performance describe it test expect jest vi beforeEach afterEach`)
)

func readModule(tree *shadow.Tree, f *rules.File) (m toolchain.Module) {
	var code []lex.Token
	end := 0
	for i, t := range f.Tokens {
		if (t.Text == "import" || t.Text == "export") && !rules.Selected(f.Tokens, i) {
			if at := loadingStatement.FindStringSubmatchIndex(f.Text[t.Start:]); at != nil {
				m.Imports = append(m.Imports, statementImports(tree, f, t.Start, at)...)
				m.Open = m.Open || t.Text == "export" && strings.Contains(f.Text[t.Start:t.Start+at[1]], "*")
				end = t.Start + at[1]
			}
		}
		if t.Start >= end {
			code = append(code, t)
		}
	}
	values := readNames(&m, code)
	for k, i := range m.Imports {
		// An import is bound from the start. TypeScript leaves out one that is used only as a type.
		m.Declare(i.Name, -1)
		if i.Name != "" && !values[i.Name] && strings.Contains(path.Ext(f.Path), "ts") {
			m.Imports[k].Loads = nil
		}
	}
	return m
}

// statementImports reads the statement at an offset, with the match of loadingStatement there.
func statementImports(tree *shadow.Tree, f *rules.File, start int, at []int) (all []toolchain.Import) {
	text := f.Text[start:]
	base := toolchain.Import{Source: text[at[8]:at[9]], At: start + at[8], Hoisted: true}
	base.File = resolve(tree, f.Path, base.Source)
	if at[4] < 0 && base.File != "" {
		base.Loads = []string{base.File}
	}
	if strings.HasPrefix(text, "export") {
		return []toolchain.Import{base}
	}
	base.ForEffect = func() bool {
		loaded, _ := tree.Read(base.File)
		return at[6] < 0 || at[4] < 0 && (callStatement.MatchString(loaded) || actingName.MatchString(base.Source))
	}
	if at[6] < 0 {
		return []toolchain.Import{base}
	}
	clause := []byte(text[at[6]:at[7]])
	for _, t := range syntax.Scan(string(clause)) {
		if t.Kind == lex.Comment {
			copy(clause[t.Start:], strings.Repeat(" ", len(t.Text)))
		}
	}
	brace := bytes.IndexByte(clause, '{')
	for _, part := range clausePart.FindAllSubmatchIndex(clause, -1) {
		i := base
		i.Name, i.At = string(clause[part[2]:part[3]]), start+at[6]+part[2]
		if 0 <= brace && brace < part[0] {
			i.Item = strings.Fields(strings.TrimPrefix(string(clause[part[0]:part[3]]), "type "))[0]
		}
		all = append(all, i)
	}
	return all
}

// resolve returns the project's file for a relative specifier, or "".
func resolve(tree *shadow.Tree, file, specifier string) string {
	if !strings.HasPrefix(specifier, ".") {
		return ""
	}
	target := path.Join(path.Dir(file), specifier)
	if isScript(target) {
		target = stem(target)
	}
	for _, name := range []string{target, path.Join(target, "index")} {
		for _, extension := range extensions {
			if _, found := tree.Stat(name + extension); found {
				return name + extension
			}
		}
	}
	return ""
}

// readNames finds what some code declares and uses, and returns the names that it surely uses as values.
// It knows no scopes: a name that is declared anywhere inside the file counts as no use.
func readNames(m *toolchain.Module, code []lex.Token) (values map[string]bool) {
	values, local, closer := map[string]bool{}, map[string]bool{}, closers(code)
	text := func(i int) string {
		if i < 0 || i >= len(code) {
			return ""
		}
		return code[i].Text
	}
	// open has the brackets around a token, and pattern says whether one lists parameters or destructures.
	var open []int
	pattern := func(i int) bool {
		next := text(closer[i] + 1)
		if text(i) == "(" {
			control := slices.Contains([]string{"if", "while", "for", "switch"}, text(i-1))
			return next == "=>" || next == "{" && !control || text(i-1) == "function" || text(i-2) == "function"
		}
		return slices.Contains(declarers[:3], text(i-1))
	}
	lazy := false
	for i, t := range code {
		before, after := text(i-1), text(i+1)
		switch {
		case lex.Nesting(t) > 0:
			open = append(open, i)
		case lex.Nesting(t) < 0:
			open = open[:max(len(open)-1, 0)]
		case t.Text == "=>" || t.Text == "function":
			lazy = true
		case len(open) == 0 && (t.Text == ";" || t.Text == "export" || slices.Contains(declarers, t.Text)):
			lazy = t.Text == "type" || t.Text == "interface"
		case strings.HasPrefix(t.Text, "`"):
			for _, name := range toolchain.Interpolated(t, templateField) {
				m.Uses = append(m.Uses, toolchain.Use{Token: name})
			}
		case t.Kind != lex.Name || rules.Selected(code, i) || slices.Contains(keywords, t.Text):
		case slices.Contains(declarers, before) && len(open) == 0:
			if slices.Contains(declarers[:5], before) {
				m.Declare(t.Text, t.Start)
			}
			m.Declare(t.Text, -1)
		case slices.Contains(declarers, before) || after == "=>",
			slices.Contains(listMarks, before) && slices.ContainsFunc(open[max(len(open)-2, 0):], pattern):
			local[t.Text] = true
		case (after == ":" || after == "?" && text(i+2) == ":") && before != "?" && before != "case":
		case after == "(" && before != "extends" && pattern(i+1):
		default:
			value := before == "extends" && text(i-3) == "class" || before == "new" || before == "instanceof" ||
				after == "(" || after == "." && before != ":" || before == "=" && !lazy
			values[t.Text] = values[t.Text] || value
			inBraces := slices.ContainsFunc(open, func(at int) bool { return text(at) == "{" })
			u := toolchain.Use{Token: t, Eager: value && !lazy && !inBraces}
			if after == "." {
				u.Member = text(i + 2)
			}
			m.Uses = append(m.Uses, u)
		}
	}
	m.Uses = slices.DeleteFunc(m.Uses, func(u toolchain.Use) bool {
		return local[u.Text] || slices.Contains(globals, u.Text) || slices.Contains(provided, u.Text)
	})
	return values
}

// closers returns, for the index of each opening bracket, that of its partner.
func closers(code []lex.Token) map[int]int {
	closer := map[int]int{}
	var open []int
	for i, t := range code {
		if n := lex.Nesting(t); n > 0 {
			open = append(open, i)
		} else if n < 0 && len(open) > 0 {
			closer[open[len(open)-1]], open = i, open[:len(open)-1]
		}
	}
	return closer
}
