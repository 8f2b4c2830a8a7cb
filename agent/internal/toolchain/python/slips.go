package python

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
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
)

// slips gives the shared rules what they need to know of Python.
func slips(ctx context.Context, in rules.Input) []rules.Choice {
	return rules.Shared(ctx, in, rules.Grammar{
		Extensions: []string{".py", ".pyi"}, Syntax: syntax, Keywords: keywords, Builtins: builtins, Members: standardMembers, Screen: screen,
		Moves: func(site rules.Site) []rules.Move {
			return slices.Concat(importMoves(site), awaitMoves(site), equalsMoves(site))
		},
	})
}

const (
	// unparsedScore, less the line of the error, is what screen.py gives a text that does not parse.
	unparsedScore = 1_000_000
	sameSlip      = 1
)

func screen(ctx context.Context, in rules.Input, file string, texts []string) (scores []int) {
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
	for _, p := range in.Goal {
		for i, score := range scores {
			// An error that has only moved a line or two is the same slip, and a second edit would bury it.
			if moved := unparsedScore - score - p.Line; p.Path == file && p.Stage == problem.Syntax && -sameSlip <= moved && moved <= sameSlip {
				scores[i] = -1
			}
		}
	}
	return scores
}

func edit(title string, start, end int, text string) rules.Move {
	return rules.Move{Title: title, Edits: []patch.Edit{{Start: start, End: end, New: text}}}
}
