package python

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
)

var (
	keywords = strings.Fields(`
		and as assert async await break class continue def del elif else except finally for from global if import in
		is lambda nonlocal not or pass raise return try while with yield None True False`)
	builtins = strings.Fields(`
		abs all any bin bool bytearray bytes callable chr classmethod complex delattr dict dir divmod enumerate
		filter float format frozenset getattr globals hasattr hash hex id input int isinstance issubclass iter len
		list locals map max memoryview min next object oct open ord pow print property range repr reversed round set
		setattr slice sorted staticmethod str sum super tuple type vars zip ArithmeticError AssertionError
		AttributeError BaseException DeprecationWarning EOFError Exception FileExistsError FileNotFoundError
		ImportError IndexError KeyError KeyboardInterrupt LookupError ModuleNotFoundError NameError NotImplemented
		NotImplementedError OSError OverflowError PermissionError RecursionError RuntimeError StopIteration
		SyntaxError SystemExit TimeoutError TypeError UnicodeDecodeError UnicodeEncodeError UnicodeError UserWarning
		ValueError ZeroDivisionError`)
)

var grammar = &rules.Grammar{
	Keywords: keywords,
	Builtins: builtins,
	Members:  standardMembers,
	Bindings: bindings,
	Standard: standard,
	Import:   importMoves,
	Origin:   origin,
	Moves: func(site *rules.Site) []rules.Move {
		if rules.Unparsed(site.Problem) {
			return nil
		}
		return slices.Concat(moduleMoves(site), movedMoves(site), awaitMoves(site), equalsMoves(site))
	},
	Screen: screen,
}

func screen(ctx context.Context, project *rules.Project, trials []rules.Trial) (verdicts []rules.Verdict) {
	// Without the screen, the checks judge alone.
	_ = project.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
		list, err := listing(s, trials)
		if err != nil {
			return err
		}
		out, _, err := s.Capture(ctx, check.Cmd{Args: []string{python(s), "-I", "-S", "-B", helper(s, "screen.py"),
			list}})
		if err != nil {
			return err
		}
		return json.Unmarshal([]byte(out), &verdicts)
	})
	return verdicts
}
