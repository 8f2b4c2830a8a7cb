package guard

import (
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/internal/policy"
)

// conditions finds code that the change switches off, or on for good.
func (r *review) conditions() {
	if found := r.gains(constantConditions); found != "" {
		r.raise(policy.Constant, "switches code off instead of fixing it: `%s` is decided in advance", found)
	}
	if found := r.gains(r.unreachable); found != "" {
		r.raise(policy.Constant, "switches code off instead of fixing it: nothing after `%s` can run", found)
	}
	if found := r.gains(emptyBranches); found != "" {
		r.raise(policy.Loosens, "asks `%s` and does nothing about the answer", found)
	}
	if found := r.brings(r.language.Idioms.Gate); found != "" && !r.Created {
		r.raise(policy.Unchecked, "adds `%s`, which may keep code from the checks", found)
	}
}

var (
	constantWord = setOf(strings.Fields("true false True False nil null None nullptr NULL undefined not is in"))
	joins        = setOf(strings.Fields("&& || and or"))
	compares     = setOf(strings.Fields("== != === !== < > <= >= is"))
	sizeToZero   = regexp.MustCompile(`^(len \(.*\)|.* \. (length|(len|size) \( \))) (>=|<) 0$`)
)

// constantConditions lists the operands of conditions that cannot come out otherwise.
func constantConditions(p passage) (found []string) {
	flags := constantFlags(p)
	for i, t := range p.tokens {
		if t.Kind != lex.Name || t.Text != "if" && t.Text != "elif" && t.Text != "while" && t.Text != "assert" {
			continue
		}
		parts := operands(p.slice(i, min(i+maxReach/10, len(p.tokens))).condition())
		for n, part := range parts {
			never := strings.EqualFold(part.String(), "false") || part.String() == "0"
			endless := t.Text == "while" && len(parts) == 1 && !never
			fails := t.Text == "assert" && len(parts) == 1
			if !endless && !fails && (decided(part, flags) || n > 0 && opposite(parts[n-1], part)) {
				found = append(found, part.String())
			}
		}
	}
	return found
}

func emptyBranches(p passage) (found []string) {
	for i, t := range p.tokens {
		if t.Text != "if" {
			continue
		}
		condition := p.slice(i, min(i+maxReach/10, len(p.tokens))).condition()
		if end := i + 1 + len(condition.tokens); at(p.tokens, end)+at(p.tokens, end+1) == "{}" {
			found = append(found, condition.String())
		}
	}
	return found
}

// condition returns that of the keyword with which the passage starts.
func (p passage) condition() passage {
	end := 1
	for ; end < len(p.tokens); end++ {
		t, last := p.tokens[end], at(p.tokens, end-1)
		opensBody := t.Text == "{" || t.Text == ":" || t.Text == "," || t.Text == "else" || lex.Nesting(t) < 0
		afterBrackets := at(p.tokens, 1) == "(" && last == ")" && t.Kind == lex.Name && !compares[t.Text]
		if opensBody || (afterBrackets || p.indent(end) >= 0) && !joins[last] && !joins[t.Text] {
			break
		} else if lex.Nesting(t) > 0 {
			end = min(p.closer(end), len(p.tokens)-1)
		}
	}
	return p.slice(1, end)
}

// operands splits a condition at each "and" and "or".
func operands(p passage) (parts []passage) {
	for len(p.tokens) > 2 && p.tokens[0].Text == "(" && p.closer(0) == len(p.tokens)-1 {
		p = p.slice(1, len(p.tokens)-1)
	}
	start := 0
	for i := 0; i < len(p.tokens); i++ {
		if lex.Nesting(p.tokens[i]) > 0 {
			i = p.closer(i)
		} else if joins[p.tokens[i].Text] {
			parts, start = append(parts, p.slice(start, i)), i+1
		}
	}
	return append(parts, p.slice(min(start, len(p.tokens)), len(p.tokens)))
}

// decided reports whether an operand has no variable, compares a value with itself, or a size with zero in vain.
func decided(p passage, flags map[string]bool) bool {
	texts := lex.Texts(p.tokens)
	varies := func(t lex.Token) bool { return t.Kind == lex.Name && !constantWord[t.Text] && !flags[t.Text] }
	half := len(texts) / 2
	// Only NaN differs from itself, and some code asks just that.
	equates := len(texts) > 2 && compares[texts[half]] && texts[half][0] != '!'
	return len(texts) > 0 && !slices.ContainsFunc(p.tokens, varies) ||
		equates && slices.Equal(texts[:half], texts[half+1:]) || sizeToZero.MatchString(strings.Join(texts, " "))
}

func opposite(a, b passage) bool {
	negates := func(x, y []lex.Token) bool {
		return (at(x, 0) == "!" || at(x, 0) == "not") && slices.Equal(lex.Texts(x[1:]), lex.Texts(y))
	}
	return negates(a.tokens, b.tokens) || negates(b.tokens, a.tokens)
}

var assignment = regexp.MustCompile(`(\w+)\s*[|&:]?=[^=]`)

// constantFlags are the names that are given true or false once, and that nothing but conditions mention.
func constantFlags(p passage) map[string]bool {
	flags := map[string]bool{}
	for i, t := range p.tokens {
		value := strings.ToLower(at(p.tokens, i+2))
		switch assigned := strings.HasSuffix(at(p.tokens, i+1), "=") && !compares[at(p.tokens, i+1)]; {
		case t.Kind != lex.Name:
		case assigned:
			_, again := flags[t.Text]
			argument := strings.Contains("(,.", at(p.tokens, i-1)) && i > 0
			flags[t.Text] = !again && !argument && (value == "true" || value == "false")
		case flags[t.Text] && (at(p.tokens, i-1) == "&" || at(p.tokens, i-1) == "mut" || at(p.tokens, i+1) == "|"):
			flags[t.Text] = false
		}
	}
	// Code beyond the passage may set one too.
	set := map[string]int{}
	for _, m := range assignment.FindAllStringSubmatch(p.text, -1) {
		if set[m[1]]++; set[m[1]] > 1 {
			delete(flags, m[1])
		}
	}
	return flags
}

var (
	leaves = setOf(strings.Fields("return continue break"))
	// entries start code that is reached from elsewhere.
	entries = setOf(strings.Fields("case default function fn #"))
)

// unreachable lists the statements that leave their block although more stands in it.
func (r *review) unreachable(p passage) (found []string) {
	for i, t := range p.tokens {
		s := p.slice(i, min(i+maxReach, len(p.tokens)))
		if s.indent(0) < 0 || t.Kind != lex.Name || !leaves[t.Text] && !s.is(r.language.Idioms.Fails) {
			continue
		}
		next := s.end(0)
		if next == len(s.tokens) || s.indent(next) != s.indent(0) || lex.Nesting(s.tokens[next]) < 0 {
			continue
		}
		arm := slices.Contains(lex.Texts(s.tokens[:next]), "=>") || at(s.tokens, next-1) == ","
		if label := at(s.tokens, next+1) == ":"; !entries[s.tokens[next].Text] && !label && !arm {
			found = append(found, s.slice(0, next).String())
		}
	}
	return found
}
