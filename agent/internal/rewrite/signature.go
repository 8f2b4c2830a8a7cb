package rewrite

import (
	"path"
	"slices"
	"strings"
)

// A Signature is what a function takes and gives. A method's receiver is its first parameter.
type Signature struct {
	Parameters []Parameter
	Results    []Parameter
	// Generic is set if it takes types too.
	Async, Generic bool
	// Open is the token that opens the parameters.
	Open int
}

// A Parameter is one of a function, or one of its results.
type Parameter struct {
	Name, Type string
	// Text is all of it, as written, and Item its index in the brackets.
	Text string
	Item int
	// Home is where its type is written.
	Home Place
	// Receiver is set for what a method is selected from, and Implicit if no call can pass that in its brackets.
	Receiver, Implicit bool
	// Rest takes all further arguments, and Named is passed only by its name.
	Optional, Rest, Named bool
}

// SameType reports whether two types are written alike.
func SameType(a, b string) bool {
	return strings.Join(strings.Fields(a), "") == strings.Join(strings.Fields(b), "")
}

// ColonHeader is a Header for the languages that write a parameter as name: type = default.
func ColonHeader(s *Source, name int) (sig Signature, ok bool) {
	i := name + 1
	if s.Is(i, "?") {
		i++
	}
	if s.Is(i, ":") && s.Is(i+1, "(", "<", "async", "function") {
		i++
	} else if s.Is(i, ":") {
		i = s.Find(Span{i, min(i+maxAngles, len(s.Tokens))}, "=", ";")
	}
	for s.Is(i, "=", "async", "function") {
		sig.Async, i = sig.Async || s.Is(i, "async"), i+1
	}
	if sig.Generic = s.Is(i, "<", "["); s.Is(i, "<") {
		i = s.pastAngles(i)
	} else if s.Is(i, "[") {
		i = s.Next(i)
	}
	if s.Word(i) != "(" || s.Partner(i) < 0 {
		return sig, false
	}
	sig.Open, sig.Async = i, sig.Async || s.Is(name-1, "async") || s.Is(name-2, "async") && s.IsName(name-1)
	named := false
	for n, item := range s.Items(i) {
		p := colonParameter(s, item)
		p.Item, p.Named = n, named || s.Is(item.From+1, "*") && p.Rest
		if named = named || s.Is(item.From, "*"); p.Text != "*" && p.Text != "/" && p.Name != "this" {
			sig.Parameters = append(sig.Parameters, p)
		}
	}
	if result := s.Result(sig); result.From < result.To {
		sig.Results = []Parameter{{Type: s.Of(result), Home: Place{s.Path, s.Tokens[result.From].Start}}}
	}
	return sig, true
}

// Result returns the type that a header gives after a colon or an arrow.
func (s *Source) Result(sig Signature) Span {
	i := s.Partner(sig.Open) + 1
	if !s.Is(i, "->") && (!s.Is(i, ":") || s.Syntax.Indented) {
		return Span{i, i}
	}
	end := s.Next(i + 1)
	for end < len(s.Tokens) && !s.StartsLine(end) && !s.Is(end, "{", "=>", ";", ":", ",", "}", "where") {
		if s.Is(end, "<") {
			end = s.pastAngles(end)
		} else {
			end = s.Next(end)
		}
	}
	return Span{i + 1, min(end, len(s.Tokens))}
}

func colonParameter(s *Source, item Span) Parameter {
	equals := s.Find(item, "=")
	colon := s.Find(Span{item.From, equals}, ":")
	p := Parameter{Text: s.Of(item), Type: s.Of(Span{colon + 1, equals}), Home: Place{s.Path, s.Tokens[item.From].Start},
		Rest: s.Is(item.From, "...", "*"), Optional: equals < item.To || s.Is(colon-1, "?")}
	if p.Optional = p.Optional || p.Rest; s.Is(colon-1, "?") {
		colon--
	}
	if p.Name = s.Word(colon - 1); !s.IsName(colon - 1) {
		p.Name = s.Of(Span{item.From, colon}) // a pattern
	}
	return p
}

// Redeclare returns a Declare for the languages that ColonHeader reads. It leaves the results alone.
func (d *Draft) Redeclare(v Versions, r Rewriter) func(Site, Signature, Signature, []int) bool {
	return func(s Site, own, now Signature, from []int) bool {
		var entries []Entry
		items, placed := s.Items(own.Open), 0
		// What is no parameter of a call, as self is or a bare *, stays before the parameter that it stood before.
		marks := func(upTo int) {
			for ; placed < upTo; placed++ {
				if !slices.ContainsFunc(own.Parameters, func(p Parameter) bool { return !p.Receiver && p.Item == placed }) {
					entries = append(entries, Entry{Item: placed})
				}
			}
		}
		if len(items) > 0 && s.Has(items[0], "self", "cls", "this") {
			marks(1)
		}
		for i, p := range now.Parameters {
			switch k := from[i]; {
			case p.Receiver:
			case k >= 0 && p.Home == own.Parameters[k].Home:
				marks(p.Item)
				entries = append(entries, Entry{Item: p.Item})
			case p.Type == "" || strings.Contains(path.Ext(s.Path), "js"):
				entries = append(entries, Entry{Item: -1, Text: p.Name})
			default:
				text := p.Name + ": " + p.Type
				if p.Text != "" && (p.Optional || s.Syntax.Indented) {
					text = p.Text
				}
				entries = append(entries, Entry{Item: -1, Text: text})
				r.Borrowed(s.Source, p.Type, v.Source(p.Home.Path))
			}
		}
		marks(len(items))
		d.Relist(s.Source, own.Open, entries)
		return true
	}
}
