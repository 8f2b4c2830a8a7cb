package python

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rewrite"
)

func follows(_ context.Context, v rewrite.Versions) rewrite.Dialect {
	modules := rewrite.Modules{
		Listings: listings,
		Resolve:  resolve,
		Name:     func(s *rewrite.Source, file, like string) string { return moduleName(v, s, file, like) },
		Write: func(_ *rewrite.Source, _, module string, items []string) string {
			return "from " + module + " import " + strings.Join(items, ", ")
		},
		Qualifier: func(_ *rewrite.Source, module string) (string, string) {
			at := strings.LastIndexByte(module, '.')
			if at < 0 {
				return module + ".", "import " + module
			}
			parent := module[:at]
			if strings.Trim(parent, ".") == "" {
				parent += "."
			}
			return module[at+1:] + ".", "from " + parent + " import " + module[at+1:]
		},
	}
	return rewrite.Dialect{
		Header:   header,
		Keywords: true,
		Basic:    func(p rewrite.Parameter) bool { return basicType.MatchString(p.Type) },
		Rewriter: func(d *rewrite.Draft) rewrite.Rewriter {
			r := modules.Rewriter(v, d)
			r.Blank, r.Declare = placeholder, d.Redeclare(v, r)
			return r
		},
	}
}

var basicType = regexp.MustCompile(`^(str|int|float|bool|bytes|list|dict|tuple|set|Any|object)\b`)

func placeholder(_ rewrite.Site, p rewrite.Parameter) string {
	if p.Type == "" || strings.HasSuffix(p.Type, "None") || strings.HasPrefix(p.Type, "Optional[") {
		return "None"
	}
	values := map[string]string{"str": `""`, "int": "0", "float": "0.0", "bool": "False", "list": "[]", "dict": "{}"}
	return values[basicType.FindString(p.Type)]
}

func header(s *rewrite.Source, name int) (rewrite.Signature, bool) {
	sig, ok := rewrite.ColonHeader(s, name)
	if ok && len(sig.Parameters) > 0 && slices.Contains([]string{"self", "cls"}, sig.Parameters[0].Name) {
		if first := &sig.Parameters[0]; s.Is(name, "__init__") {
			sig.Parameters = sig.Parameters[1:] // its calls are those of the class
		} else {
			first.Receiver, first.Implicit = true, first.Name == "cls"
		}
	}
	return sig, ok
}

// listings leaves a plain import without a module, since its uses would have to change with that.
func listings(s *rewrite.Source) (all []rewrite.Listing) {
	for _, c := range clauses(s.File) {
		if !c.starts("import", "from") {
			continue
		}
		l := rewrite.Listing{Whole: rewrite.Span{From: s.Index(c.tokens[0].Start)}}
		l.Whole.To = l.Whole.From + len(c.tokens)
		switch keyword := s.Find(l.Whole, "import"); {
		case keyword > l.Whole.From && s.Is(keyword+1, "("):
			l.Module, l.Items = rewrite.Span{From: l.Whole.From + 1, To: keyword}, s.Items(keyword+1)
		case keyword > l.Whole.From:
			l.Module, l.Items = rewrite.Span{From: l.Whole.From + 1,
				To: keyword}, s.Split(rewrite.Span{From: keyword + 1, To: l.Whole.To})
		case s.Has(l.Whole, ","):
			l.Items = s.Split(rewrite.Span{From: keyword + 1, To: l.Whole.To})
		case s.Is(l.Whole.To-2, "as"):
			l.Module = rewrite.Span{From: keyword + 1, To: l.Whole.To - 2}
		}
		all = append(all, l)
	}
	return all
}

// moduleName names a file's module relatively if another is named so, and otherwise from the top of its package.
func moduleName(v rewrite.Versions, s *rewrite.Source, file, like string) string {
	target := strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/__init__")
	top := path.Dir(target)
	if around := packagesAround(v.Now.Tree, target+".py"); len(around) > 0 {
		top = path.Dir(path.Dir(around[0]))
	} else if top != "src" && top != path.Dir(s.Path) {
		top = "."
	}
	if !strings.HasPrefix(like, ".") {
		return strings.ReplaceAll(strings.TrimPrefix(target, top+"/"), "/", ".")
	}
	return relativeModule(s.Path, target)
}
