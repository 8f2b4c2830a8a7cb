package rust

import (
	"context"
	"regexp"
	"strings"

	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/shadow"
)

func follows(_ context.Context, v rewrite.Versions) rewrite.Dialect {
	return rewrite.Dialect{
		Header:    header,
		Shorthand: true,
		Basic:     func(p rewrite.Parameter) bool { return blank(rewrite.Site{}, p) != "" },
		Rewriter: func(d *rewrite.Draft) rewrite.Rewriter {
			r := modules.Rewriter(v, d)
			r.Blank, r.Declare = blank, d.Redeclare(v, r)
			r.Convert = func(s rewrite.Site, arguments []rewrite.Span, was, now rewrite.Parameter, dry bool) bool {
				mark, borrows := strings.CutSuffix(now.Type, was.Type)
				if borrows = borrows && (mark == "&" || mark == "&mut ") && len(arguments) == 1 &&
					s.IsOperand(arguments[0]); borrows && !dry {
					d.Wrap(s.Source, arguments[0], mark, "")
				}
				return borrows
			}
			return r
		},
	}
}

func header(s *rewrite.Source, name int) (rewrite.Signature, bool) {
	sig, ok := rewrite.ColonHeader(s, name)
	if ok && len(sig.Parameters) > 0 && sig.Parameters[0].Name == "self" {
		sig.Parameters[0].Receiver, sig.Parameters[0].Type = true, ""
	}
	return sig, ok
}

var integer = regexp.MustCompile(`^[iu](\d+|size)$`)

func blank(_ rewrite.Site, p rewrite.Parameter) string {
	switch {
	case integer.MatchString(p.Type):
		return "0"
	case strings.HasPrefix(p.Type, "Option<"):
		return "None"
	}
	return map[string]string{"bool": "false", "f32": "0.0", "f64": "0.0", "&str": `""`, "String": "String::new()"}[p.Type]
}

var modules = rewrite.Modules{
	Listings: listings,
	Resolve: func(tree *shadow.Tree, file, module string) string {
		// A path that starts with neither crate nor super leads from the file's own module.
		if !ownRoot.MatchString(module + "::") {
			module = "self::" + module
		}
		if found := pathImport(tree, file, module+"::_"); found.Item == "_" {
			return found.File
		}
		return ""
	},
	Name: func(_ *rewrite.Source, file, _ string) string {
		_, inside, _ := strings.Cut("/"+moduleFolder(file)+"/", "/src/")
		return strings.TrimSuffix("crate::"+strings.ReplaceAll(inside, "/", "::"), "::")
	},
	Write: func(_ *rewrite.Source, head, module string, items []string) string {
		list := strings.Join(items, ", ")
		if len(items) > 1 {
			list = "{" + list + "}"
		}
		return head + "use " + module + "::" + list + ";"
	},
	Qualifier: func(_ *rewrite.Source, module string) (string, string) { return module + "::", "" },
}

// listings reads the use declarations that take names from one module. Head is what makes one public.
func listings(s *rewrite.Source) (all []rewrite.Listing) {
	for i := range s.Tokens {
		if !s.Is(i, "use") {
			continue
		}
		end := through(s.Tokens, i, ";")
		l := rewrite.Listing{Whole: rewrite.Span{From: i, To: end + 1}}
		for !s.StartsLine(l.Whole.From) && !s.Is(l.Whole.From-1, ";", "{", "}") {
			l.Whole.From--
		}
		if l.Whole.From < i {
			l.Head = s.Of(rewrite.Span{From: l.Whole.From, To: i}) + " "
		}
		last := end - 1
		if s.Is(last, "}") {
			last = s.Partner(last)
			l.Items = s.Items(last)
		} else {
			if s.Is(last-1, "as") {
				last -= 2
			}
			l.Items = []rewrite.Span{{From: last, To: end}}
		}
		if s.Is(last-1, "::") {
			l.Module = rewrite.Span{From: i + 1, To: last - 1}
		}
		all = append(all, l)
	}
	return all
}
