package python

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/lines"
	"selfrepair/internal/patch"
)

var (
	keywords = strings.Fields(`and as assert async await break class continue def del elif else except finally for from global if
		import in is lambda nonlocal not or pass raise return try while with yield None True False`)
	builtins = strings.Fields(`abs all any bin bool bytearray bytes callable chr classmethod complex delattr dict dir divmod enumerate
		filter float format frozenset getattr globals hasattr hash hex id input int isinstance issubclass iter len list locals map max
		memoryview min next object oct open ord pow print property range repr reversed round set setattr slice sorted staticmethod str
		sum super tuple type vars zip ArithmeticError AssertionError AttributeError BaseException DeprecationWarning EOFError Exception
		FileExistsError FileNotFoundError ImportError IndexError KeyError KeyboardInterrupt LookupError ModuleNotFoundError NameError
		NotImplemented NotImplementedError OSError OverflowError PermissionError RecursionError RuntimeError StopIteration SyntaxError
		SystemExit TimeoutError TypeError UnicodeDecodeError UnicodeEncodeError UnicodeError UserWarning ValueError ZeroDivisionError`)
	unawaited = regexp.MustCompile(`"(Coroutine|CoroutineType|Awaitable)\[|Result of async function call is not used`)
)

// slips gives the shared rules what they need to know of Python.
func slips(ctx context.Context, in rules.Input) []rules.Choice {
	return rules.Shared(ctx, in, rules.Grammar{
		Extensions: []string{".py", ".pyi"}, Syntax: syntax, Keywords: keywords, Builtins: builtins, Screen: screen,
		Moves: func(site rules.Site) []rules.Move { return append(importMoves(site), mismatchMoves(site)...) },
	})
}

func screen(ctx context.Context, in rules.Input, _ string, texts []string) (scores []int) {
	// Without the screen, the checks judge alone.
	_ = in.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
		list, err := listing(s, texts)
		if err != nil {
			return err
		}
		out, _, err := s.Capture(ctx, check.Cmd{Args: []string{python(s), "-I", "-S", "-B", helper(s, "screen.py"), list}})
		if err != nil {
			return err
		}
		return json.Unmarshal([]byte(out), &scores)
	})
	return scores
}

func edit(title string, start, end int, text string) rules.Move {
	return rules.Move{Title: title, Edits: []patch.Edit{{Start: start, End: end, New: text}}}
}

// mismatchMoves adds a forgotten await, and turns a comparison that was meant to bind a name into "=".
func mismatchMoves(site rules.Site) (moves []rules.Move) {
	p, tokens := site.Problem, syntax.Code(site.Text)
	if unawaited.MatchString(p.Message) && strings.HasSuffix(site.Text[p.Start:max(p.Start, p.End)], ")") && site.Name.Text == "" {
		moves = append(moves, edit("add await", p.Start, p.Start, "await "))
	}
	for i, t := range tokens {
		if t.Text != "==" || i == 0 || tokens[i-1].Kind != lex.Name {
			continue
		}
		start, _ := lines.Span(site.Text, lines.Of(site.Text, t.Start))
		target := strings.TrimSpace(site.Text[start:t.Start])
		// The error is where the name is read, which may be far from the statement that failed to bind it.
		statement := !strings.ContainsAny(target, " (") && depth(tokens[:i]) == 0
		if tokens[i-1].Text == site.Name.Text && (statement || tokens[i-1].Start == site.Name.Start && depth(tokens[:i]) > 0) ||
			statement && p.Code == "B015" && p.Start >= start && p.Start < t.Start {
			moves = append(moves, edit("== → =", t.Start, t.End(), "="))
		}
	}
	return moves
}

// depth counts the brackets that are open after tokens.
func depth(tokens []lex.Token) (open int) {
	for _, t := range tokens {
		if t.Kind == lex.Mark && strings.Contains("([{", t.Text) {
			open++
		} else if t.Kind == lex.Mark && strings.Contains(")]}", t.Text) {
			open--
		}
	}
	return open
}
