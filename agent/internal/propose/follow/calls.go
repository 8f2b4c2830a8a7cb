package follow

import (
	"cmp"
	"slices"
	"strings"

	"selfrepair/agent/internal/rewrite"
	"selfrepair/internal/policy"
)

// An argument is what a call passes for a parameter.
type argument struct {
	// Span is the value, and item its index in the brackets, or -1 for the receiver.
	rewrite.Span
	item    int
	keyword bool
}

// A call is a site's arguments, by the old signature's parameters.
type call struct {
	open  int
	bound [][]argument
	// selects is set if the receiver stands before the name, and not in the brackets.
	selects bool
}

// bind reads a site as a call of the old signature.
func (p *plan) bind(w work) (c call, ok bool) {
	params := w.was.Parameters
	c = call{open: w.Call(w.At), bound: make([][]argument, len(params))}
	if c.open < 0 {
		return c, false
	}
	next := 0
	if len(params) > 0 && params[0].Receiver {
		receiver := w.Receiver(w.At)
		byType := w.Is(w.At-1, "::") || w.Word(receiver.To-1) == bareType(params[0].Type)
		if c.selects = params[0].Implicit || !byType; c.selects {
			c.bound[0], next = []argument{{Span: receiver, item: -1}}, 1
		}
	}
	for i, item := range w.Items(c.open) {
		a, k := argument{Span: item, item: i}, next
		switch {
		case p.Keywords && w.Is(item.From+1, "=") && w.IsName(item.From):
			a.keyword, a.From = true, item.From+2
			if k = slices.IndexFunc(params, func(one rewrite.Parameter) bool { return one.Name == w.Word(item.From) }); k < 0 {
				k = slices.IndexFunc(params, func(one rewrite.Parameter) bool { return one.Rest && one.Named })
			}
		case k >= len(params) || params[k].Named:
			return c, false
		case params[k].Rest:
		case w.Is(item.From, "...") || p.Keywords && w.Is(item.From, "*"):
			return c, false
		default:
			next++
		}
		if k < 0 {
			return c, false
		}
		c.bound[k] = append(c.bound[k], a)
	}
	for k, one := range params {
		if len(c.bound[k]) == 0 && !one.Optional {
			return c, false
		}
	}
	return c, true
}

// sameOrder reports whether a function takes what it did, apart from names, types and optional parameters at the end.
func (c *cause) sameOrder() bool {
	for i, p := range c.now.Parameters {
		if i < len(c.was.Parameters) && (c.from[i] != i || p.Receiver != c.was.Parameters[i].Receiver ||
			p.Named != c.was.Parameters[i].Named) ||
			i >= len(c.was.Parameters) && !p.Optional {
			return false
		}
	}
	return len(c.now.Parameters) >= len(c.was.Parameters)
}

// call adapts a use of a function to its new signature, and reports whether nothing is left to do.
func (p *plan) call(w work) bool {
	if w.Call(w.At) < 0 {
		return w.sameOrder()
	}
	followed := true
	if w.was.Generic && !w.now.Generic {
		p.draft.Replace(w.Source, rewrite.Span{From: w.At + 1, To: w.Call(w.At)}, "")
	}
	if w.untouched() {
		p.renameKeywords(w)
		if c, ok := p.bind(w); ok {
			followed = p.arguments(w, c)
		} else {
			followed = w.sameOrder()
		}
	}
	return p.results(w) && followed
}

func (p *plan) renameKeywords(w work) {
	for _, item := range w.Items(w.Call(w.At)) {
		for i, k := range w.from {
			if p.Keywords && k >= 0 && w.Is(item.From+1, "=") && w.Is(item.From, w.was.Parameters[k].Name) {
				p.draft.Replace(w.Source, rewrite.Span{From: item.From, To: item.From + 1}, w.now.Parameters[i].Name)
			}
		}
	}
}

func spans(arguments []argument) (all []rewrite.Span) {
	for _, a := range arguments {
		all = append(all, a.Span)
	}
	return all
}

// retyped reports whether a parameter has a type that no conversion of ours leads to.
func (p *plan) retyped(w work, c call, i int) bool {
	was, now := w.was.Parameters[w.from[i]], w.now.Parameters[i]
	return !now.Receiver && !rewrite.SameType(was.Type, now.Type) &&
		(p.Convert == nil || !p.Convert(w.Site, spans(c.bound[w.from[i]]), was, now, true))
}

// evident reports whether the declaration says all that a call must become.
func (p *plan) evident(w work) bool {
	c, ok := p.bind(w)
	if !ok {
		return false
	}
	for i, param := range w.now.Parameters {
		if w.from[i] >= 0 && p.retyped(w, c, i) {
			return false
		} else if w.from[i] < 0 && !param.Optional {
			if _, sure := p.inScope(w, c, param); !sure {
				return false
			}
		}
	}
	for k := range w.was.Parameters {
		if !slices.Contains(w.from, k) && w.gainsOption() {
			return false
		}
	}
	return len(w.was.Results) != len(w.now.Results) || w.was.Async != w.now.Async ||
		slices.EqualFunc(w.was.Results, w.now.Results,
			func(a, b rewrite.Parameter) bool { return rewrite.SameType(a.Type, b.Type) })
}

// arguments gives a call those of the new signature.
func (p *plan) arguments(w work, c call) bool {
	values := map[int]string{}
	for i, param := range w.now.Parameters {
		if (w.from[i] < 0 || len(c.bound[w.from[i]]) == 0) && !param.Optional {
			if values[i] = p.value(w, c, param); values[i] == "" {
				return false
			}
		}
	}
	for i, k := range w.from {
		if k >= 0 && p.Convert != nil && !rewrite.SameType(w.was.Parameters[k].Type, w.now.Parameters[i].Type) &&
			!w.now.Parameters[i].Receiver && !w.was.Parameters[k].Receiver {
			p.Convert(w.Site, spans(c.bound[k]), w.was.Parameters[k], w.now.Parameters[i], false)
		}
	}
	if w.sameOrder() && len(values) == 0 {
		return true
	}
	p.weighLoss(w, c)
	p.draft.Relist(w.Source, c.open, p.entries(w, c, values))
	return true
}

// entries returns the new list of a call's arguments, and puts any receiver before its name.
func (p *plan) entries(w work, c call, values map[int]string) []rewrite.Entry {
	var placed, named []rewrite.Entry
	skipped, selects := 0, false
	for i, param := range w.now.Parameters {
		var own []argument
		if w.from[i] >= 0 {
			own = c.bound[w.from[i]]
		}
		if param.Receiver && (c.selects || len(w.was.Parameters) == 0 || !w.was.Parameters[0].Receiver) {
			p.receiver(w, own, values[i])
			selects = true
			continue
		}
		byName := p.Keywords && !param.Rest && (param.Named || skipped > 0 || len(named) > 0)
		if len(own) == 0 && values[i] == "" {
			skipped++
			continue
		}
		for ; skipped > 0 && !p.Keywords; skipped-- {
			placed = append(placed, rewrite.Entry{Item: -1, Text: p.Absent})
		}
		if len(own) == 0 && byName {
			named = append(named, rewrite.Entry{Item: -1, Text: param.Name + "=" + values[i]})
		} else if len(own) == 0 {
			placed = append(placed, rewrite.Entry{Item: -1, Text: values[i]})
		}
		for _, a := range own {
			switch {
			case a.item < 0:
				placed = append(placed, rewrite.Entry{Item: -1, Text: p.draft.Take(w.Source, a.Span)})
			case byName && !a.keyword:
				p.draft.Wrap(w.Source, a.Span, param.Name+"=", "")
				fallthrough
			case a.keyword:
				named = append(named, rewrite.Entry{Item: a.item})
			default:
				placed = append(placed, rewrite.Entry{Item: a.item})
			}
		}
	}
	if c.selects && !selects {
		p.draft.Replace(w.Source, rewrite.Span{From: w.Operand(w.At), To: w.At}, "")
		if w.After.Owner == "" && p.Borrow != nil {
			p.Borrow(w.Source, w.After.Name, p.today(w.After.Path).now)
			p.qualify(w)
		}
	}
	// Keywords keep the order in which they were written, and new ones come last.
	slices.SortStableFunc(named, func(a, b rewrite.Entry) int { return cmp.Compare(uint(a.Item), uint(b.Item)) })
	return append(placed, named...)
}

// qualify lets a language of packages say where a function is that was a method.
func (p *plan) qualify(w work) {
	if p.ByFolder {
		p.moves[w.Source] = append(p.moves[w.Source], rewrite.Move{At: w.At, To: w.After.Path, Name: w.After.Name})
	}
}

// receiver puts an argument, or a value, before the name of what is a method now.
func (p *plan) receiver(w work, own []argument, value string) {
	if len(own) > 0 && own[0].item < 0 {
		return
	}
	if len(own) > 0 {
		span := own[0].Span
		// A method takes the address by itself.
		for w.Is(span.From, "&", "mut") && !w.Is(span.To-1, "}") {
			span.From++
		}
		if value = p.draft.Take(w.Source, span); !w.IsOperand(span) {
			value = "(" + value + ")"
		}
		if strings.ContainsAny(value[:1], "([`") {
			value = w.Guard(w.Operand(w.At)) + value
		}
	}
	if before := (rewrite.Span{From: w.Operand(w.At), To: w.At}); before.From < before.To {
		p.draft.Replace(w.Source, before, value+".")
	} else {
		p.draft.Wrap(w.Source, rewrite.Span{From: w.At, To: w.At + 1}, value+".", "")
	}
}

// weighLoss doubts what the new order of the arguments may change besides.
func (p *plan) weighLoss(w work, c call) {
	acts := func(a argument) bool { return w.Has(a.Span, "(", "<-", "++", "--", "await", "yield", "=", ":=", "+=") }
	last := -1
	for _, k := range w.from {
		if k >= 0 && slices.ContainsFunc(c.bound[k], acts) {
			if k < last {
				p.draft.Doubt(w.Site, policy.Guess, "Arguments of %s that may have effects now run in another order",
					w.name())
			}
			last = k
		}
	}
	for k, param := range w.was.Parameters {
		switch {
		case slices.Contains(w.from, k) || len(c.bound[k]) == 0:
		case slices.ContainsFunc(c.bound[k], acts):
			p.draft.Doubt(w.Site, policy.Removes, "The patch drops an argument of %s that may have an effect", w.name())
		case w.gainsOption():
			p.draft.Doubt(w.Site, policy.Guess,
				"The patch drops the argument for %s, which a new parameter of %s may be meant to take",
				param.Name, w.name())
		}
	}
	if w.onlySwapsNames() {
		p.draft.Doubt(w.Site, policy.Guess, "The parameters of %s may only have been named anew, and not reordered",
			w.name())
	}
}

// gainsOption reports whether a function has a new optional parameter, in which a dropped argument may belong.
func (c *cause) gainsOption() bool {
	for i, p := range c.now.Parameters {
		if c.from[i] < 0 && p.Optional {
			return true
		}
	}
	return false
}

// onlySwapsNames reports whether calls would compile as they are, although parameters have changed places.
func (c *cause) onlySwapsNames() bool {
	return slices.EqualFunc(c.was.Parameters, c.now.Parameters, func(a, b rewrite.Parameter) bool {
		return rewrite.SameType(a.Type, b.Type) && a.Receiver == b.Receiver && a.Named == b.Named
	}) && !slices.IsSorted(c.from)
}
