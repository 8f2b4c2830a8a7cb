package follow

import (
	"go/token"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rewrite"
	"selfrepair/agent/internal/symbols"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/policy"
)

// A caller is a function that gets another signature for the sake of what it calls or implements.
type caller struct {
	*cause
	at rewrite.Site
	// settled is set once its signature has been written.
	settled bool
}

// callerPlace returns that of the name of the declared function around a site.
func (p *plan) callerPlace(w work) rewrite.Place {
	if d := around(w.file.declared(), toolchain.Function, w.Place().Offset); d != nil {
		return rewrite.Place{Path: d.Path, Offset: d.At}
	}
	return rewrite.Place{}
}

// newCaller returns the function around a site, if its signature is still that of the baseline.
func (p *plan) newCaller(s site) *caller {
	d := around(s.file.declared(), toolchain.Function, s.Place().Offset)
	if d == nil {
		return nil
	}
	at := s.TokenAt(d.At)
	sig, ok := p.signature(s.Source, d)
	if !ok || s.file.from()[at] < 0 {
		return nil
	}
	was := rewrite.Place{Path: s.file.was.Path, Offset: s.file.was.Tokens[s.file.from()[at]].Start}
	c := &cause{Difference: symbols.Difference{Kind: symbols.Changed, Before: d, After: d}, was: sig, now: sig,
		reshaped: true, target: was}
	c.now.Parameters, c.now.Results = slices.Clone(sig.Parameters), slices.Clone(sig.Results)
	for i := range sig.Parameters {
		c.from = append(c.from, i)
	}
	return &caller{cause: c, at: rewrite.Site{Source: s.Source, At: at, Was: was}}
}

// changeable returns the function around a site if all of its own uses are calls that can follow it in turn.
func (p *plan) changeable(w work) *caller {
	if known := p.callers[p.callerPlace(w)]; known != nil && !known.settled {
		return known
	} else if known != nil || !p.far || p.Declare == nil {
		return nil
	}
	c := p.newCaller(w.site)
	if c == nil || slices.Contains([]string{"main", "init", "constructor", "__init__"}, c.name()) ||
		slices.ContainsFunc(p.differences, func(d symbols.Difference) bool {
			return d.After != nil && d.After.Path == c.After.Path && d.After.At == c.After.At &&
				(d.Signature || d.Kind != symbols.Changed)
		}) {
		return nil
	}
	if _, known := p.references[c.target]; !known {
		var all []rewrite.Place
		for _, other := range p.level {
			if c := p.newCaller(other.site); c != nil {
				all = append(all, c.target)
			}
		}
		p.lookUp(all)
	}
	p.findSites(c.cause)
	c.examples = nil
	// Nothing in the project calls a test, so nothing could follow it.
	if len(c.sites) == 0 && toolchain.Matches(p.TestFile, w.Path) || slices.ContainsFunc(c.sites, func(s site) bool {
		return s.ref.Declares || !s.file.editable() || (s.Call(s.At) < 0 || !s.untouched()) && !p.Imports(s.Site)
	}) {
		return nil
	}
	return c
}

// change notes that a caller gets another signature.
func (p *plan) change(c *caller) {
	if p.callers[c.at.Place()] == nil {
		p.callers[c.at.Place()], p.next, p.wentFar = c, append(p.next, c), true
	}
}

// passDown gives the function around a site a parameter that the site needs, where the callee has it: first or last.
func (p *plan) passDown(w work, param rewrite.Parameter) bool {
	if c := p.newCaller(w.site); c != nil && plainName(param.Name) &&
		!w.Has(rewrite.Span{From: c.at.At, To: w.Index(c.After.End)}, param.Name) {
		// One that it has already only lacks a name.
		for _, own := range c.was.Parameters {
			if own.Name == "_" && !own.Receiver && rewrite.SameType(own.Type, param.Type) {
				p.draft.ReplaceBytes(w.Source, own.Home.Offset, own.Home.Offset+1, param.Name)
				return true
			}
		}
	}
	c := p.changeable(w)
	if c == nil || param.Receiver || !plainName(param.Name) ||
		c.at.Has(rewrite.Span{From: c.at.At, To: c.at.Index(c.After.End)}, param.Name) {
		return false
	}
	own := func(one rewrite.Parameter) bool { return !one.Receiver }
	at := slices.IndexFunc(c.now.Parameters, func(one rewrite.Parameter) bool { return one.Optional || one.Named })
	if w.now.Parameters[slices.IndexFunc(w.now.Parameters, own)].Home == param.Home {
		at = slices.IndexFunc(c.now.Parameters, own)
	}
	if at < 0 {
		at = len(c.now.Parameters)
	}
	param.Named = false
	c.now.Parameters, c.from = slices.Insert(c.now.Parameters, at, param), slices.Insert(c.from, at, -1)
	p.change(c)
	return true
}

// results adapts a call to what its function gives now, and reports whether nothing is left to do.
func (p *plan) results(w work) bool {
	if p.Results == nil || len(w.was.Results) == len(w.now.Results) && w.was.Async == w.now.Async {
		return true
	}
	var c *caller
	handling := p.Results(w.Site, w.was, w.now, func() bool {
		c = p.changeable(w)
		return c != nil
	})
	if handling == rewrite.PassedOn {
		if c.now.Async = c.now.Async || w.now.Async; !w.now.Async {
			c.now.Results = append(c.now.Results, w.now.Results[len(w.now.Results)-1])
		}
		p.change(c)
	}
	return handling != rewrite.Unhandled
}

// passOn writes the signatures of the callers that have changed, and returns them as causes.
func (p *plan) passOn() (causes []*cause) {
	for _, c := range p.next {
		if c.settled = true; !p.Declare(c.at, c.was, c.now, c.from) {
			continue
		}
		causes, p.passedOn = append(causes, c.cause), append(p.passedOn, c.name())
		// Code outside the project may call it.
		if len(c.sites) == 0 {
			p.draft.Doubt(c.at, policy.Guess, "The patch passes the change on to functions that nothing in the project calls")
		} else if p.Rules.CaseExports && c.After.Owner != "" && token.IsExported(c.name()) {
			p.draft.Doubt(c.at, policy.Guess, "The patch passes the change on to methods that an interface may need as they are")
		}
	}
	p.next = nil
	return causes
}

// fewCallers is how many functions may get another signature before that is a decision of design.
const fewCallers = 3

// accountForCallers says that the change has been passed on.
func (p *plan) accountForCallers() {
	if len(p.passedOn) > 0 {
		p.titles = append(p.titles, "pass it on to "+lines.Some(p.passedOn, ", "))
	}
	if len(p.passedOn) > fewCallers {
		p.concerns = append(p.concerns, policy.Guess.Says(
			"The patch gives %d more functions another signature; make sure that the change should go that far.", len(p.passedOn)))
	}
}

// redeclare gives the new signature to an implementation, or to the function's twin for another platform.
func (p *plan) redeclare(w work) bool {
	if p.Declare == nil {
		return false
	}
	own, ok := p.Header(w.Source, w.At)
	then, _ := p.Header(w.file.was, w.then)
	texts := func(a, b rewrite.Parameter) bool { return a.Text == b.Text && a.Type == b.Type }
	if !ok || !slices.EqualFunc(own.Parameters, then.Parameters, texts) ||
		!slices.EqualFunc(own.Results, then.Results, texts) ||
		own.Async != then.Async {
		return ok // the user has been here
	}
	// A receiver is the implementation's own business.
	shift := func(sig rewrite.Signature) int {
		return map[bool]int{true: 1}[len(sig.Parameters) > 0 && sig.Parameters[0].Receiver]
	}
	c := &cause{now: rewrite.Signature{Async: w.now.Async, Results: own.Results,
		Parameters: own.Parameters[:shift(own):shift(own)]}}
	c.from = make([]int, shift(own))
	if !slices.EqualFunc(w.was.Results, w.now.Results,
		func(a, b rewrite.Parameter) bool { return rewrite.SameType(a.Type, b.Type) }) {
		c.now.Results = w.now.Results
	}
	for i, param := range w.now.Parameters[shift(w.now):] {
		k := w.from[i+shift(w.now)]
		old := w.was.Parameters[max(k, 0):]
		if k >= 0 {
			k += shift(own) - shift(w.was)
		}
		switch {
		case k < 0 || k >= len(own.Parameters):
			k = -1
		case rewrite.SameType(old[0].Type, param.Type):
			param = own.Parameters[k]
		default:
			param.Name, param.Text = own.Parameters[k].Name, ""
		}
		c.now.Parameters, c.from = append(c.now.Parameters, param), append(c.from, k)
	}
	p.callers[w.Place()] = &caller{cause: c, at: w.Site, settled: true}
	return p.Declare(w.Site, own, c.now, c.from)
}

func plainName(name string) bool {
	return name != "" && name != "_" && strings.TrimFunc(name, lex.IsName) == ""
}
