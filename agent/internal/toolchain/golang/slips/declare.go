package slips

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"selfrepair/agent/internal/rewrite"
)

// declare gives a function other parameters and results. Its body changes only in what it returns.
func (w *writer) declare(s rewrite.Site, own, now rewrite.Signature, from []int) bool {
	fn, decl := w.function(s.Source, s.At)
	if fn == nil {
		return false
	}
	w.declareParameters(s, own, now, from)
	same := func(a, b rewrite.Parameter) bool { return a.Home == b.Home }
	if slices.EqualFunc(own.Results, now.Results, same) {
		return true
	}
	gains := len(now.Results) == len(own.Results)+1 && now.Results[len(own.Results)].Type == "error"
	var texts []string
	for i, result := range now.Results {
		if texts = append(texts, w.spell(s.Source, result)); len(own.Results) > 0 && own.Results[0].Name != "" {
			name := "_"
			if i < len(own.Results) {
				name = own.Results[i].Name
			}
			texts[i] = name + " " + texts[i]
		}
	}
	text := strings.Join(texts, ", ")
	if len(texts) > 1 || len(texts) == 1 && len(own.Results) > 0 && own.Results[0].Name != "" {
		text = "(" + text + ")"
	}
	if fn.Results != nil {
		w.draft.Replace(s.Source, spanOf(s.Source, fn.Results), text)
	} else {
		w.draft.Wrap(s.Source, spanOf(s.Source, fn.Params), "", " "+text)
	}
	if gains && decl != nil && decl.Body != nil {
		w.succeed(s.Source, decl)
	}
	return gains || len(own.Results) == len(now.Results)
}

func (w *writer) declareParameters(s rewrite.Site, own, now rewrite.Signature, from []int) {
	items := s.Items(own.Open)
	named := slices.ContainsFunc(own.Parameters, func(p rewrite.Parameter) bool { return !p.Receiver && p.Name != "" })
	if len(items) == 0 {
		named = slices.ContainsFunc(now.Parameters, func(p rewrite.Parameter) bool { return !p.Receiver && p.Name != "" })
	}
	var entries []rewrite.Entry
	for i, p := range now.Parameters {
		switch k := from[i]; {
		case p.Receiver:
		case k >= 0 && p.Home == own.Parameters[k].Home:
			// In "a, b int", a has its type from what follows it.
			if item := items[p.Item]; named && item.To-item.From == 1 && (i+1 == len(from) || from[i+1] != k+1 ||
				now.Parameters[i+1].Type != p.Type) {
				w.draft.Wrap(s.Source, item, "", " "+p.Type)
			}
			entries = append(entries, rewrite.Entry{Item: p.Item})
		case named:
			entries = append(entries, rewrite.Entry{Item: -1, Text: cmp.Or(p.Name, "_") + " " + w.spell(s.Source, p)})
		default:
			entries = append(entries, rewrite.Entry{Item: -1, Text: w.spell(s.Source, p)})
		}
	}
	w.draft.Relist(s.Source, own.Open, entries)
}

// succeed makes a function that can fail now return no error wherever it returned before.
func (w *writer) succeed(s *rewrite.Source, decl *ast.FuncDecl) {
	w.fails[decl], w.passing[decl] = true, false
	ast.Inspect(decl.Body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt:
			switch {
			case w.forwarded[node] || delegates(decl, node):
				w.forwarded[node] = true
			case len(node.Results) > 0:
				w.draft.Wrap(s, spanOf(s, node), "", ", nil")
			case decl.Type.Results == nil:
				w.draft.Wrap(s, spanOf(s, node), "", " nil")
			}
		}
		return true
	})
	body, list := spanOf(s, decl.Body), decl.Body.List
	if decl.Type.Results != nil {
		return
	}
	if len(list) > 0 {
		if _, returns := list[len(list)-1].(*ast.ReturnStmt); returns {
			return
		}
	}
	closer := rewrite.Span{From: body.To - 1, To: body.To}
	switch {
	case s.StartsLine(closer.From):
		w.draft.Wrap(s, closer, "\treturn nil\n", "")
	case len(list) > 0:
		w.draft.Wrap(s, closer, "; return nil ", "")
	default:
		w.draft.Wrap(s, closer, " return nil ", "")
	}
}

// delegates reports whether a method returns what another's method of the same name does.
func delegates(decl *ast.FuncDecl, ret *ast.ReturnStmt) bool {
	if len(ret.Results) != 1 || decl.Recv == nil {
		return false
	}
	call, _ := ret.Results[0].(*ast.CallExpr)
	if call == nil {
		return false
	}
	selector, _ := call.Fun.(*ast.SelectorExpr)
	return selector != nil && selector.Sel.Name == decl.Name.Name
}
