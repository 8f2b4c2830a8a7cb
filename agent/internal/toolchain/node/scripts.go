package node

import (
	"regexp"
	"slices"
	"strings"

	sh "mvdan.cc/sh/v3/syntax"

	"selfrepair/internal/problem"
)

// A step is one command of a script.
type step struct {
	// words are as the script has them, quotes and all, so the shell expands what it would have.
	words []string
	// tool is the program whose output can be read, if any, and at its index among the words.
	tool string
	at   int
	// script is the innermost script that has the step.
	script string
	// stage is empty, until the plan is made, for a command of the script `check` that may do anything.
	stage problem.Stage
	// followed is set when later steps may need what it writes.
	followed bool
	// generates is set for one that no script has, and that makes the types which the next one needs.
	generates bool
}

func (s step) String() string { return strings.Join(s.words, " ") }

func (s step) has(words ...string) bool {
	return slices.ContainsFunc(s.words[s.at:], func(w string) bool { return slices.Contains(words, w) })
}

// with returns the step with more words at its end.
func (s step) with(words ...string) step {
	s.words = slices.Concat(s.words, words)
	return s
}

var (
	// stateful are the commands that change the shell for those after them.
	stateful   = strings.Fields(". alias cd eval exec exit export popd pushd set source trap ulimit umask unset")
	assignment = regexp.MustCompile(`^\w+=`)
	installs   = regexp.MustCompile(`^((npm|pnpm|yarn) (ci|i|install|add|update|prune|rebuild)( |$)|yarn( --[\w-]+)*$)`)
	fansOut    = regexp.MustCompile(`^((turbo|lerna|nx) |(npm|pnpm|yarn) (.* )?(-r|--recursive|-ws?|--workspaces?|workspaces?|--filter|-F)([ =]|$))`)
)

// maxCalls is how many scripts are followed. Where each calls the next twice, their number doubles with each.
const maxCalls = 1000

// An expansion takes the scripts of one package apart.
type expansion struct {
	pkg
	calls int
}

// steps takes a script apart, following the scripts that it calls.
func (p *expansion) steps(name string, stage problem.Stage, extra, callers []string) (all []step) {
	text := p.Scripts[name]
	if text == "" || slices.Contains(callers, name) || strings.Contains(text, "no test specified") {
		return nil
	}
	if p.calls++; p.calls > maxCalls {
		return []step{{words: slices.Concat([]string{p.manager, "run"}, quoted(name)), script: name, stage: stage}}
	}
	switch callers = append(slices.Clip(callers), name); {
	case strings.HasPrefix(name, "lint"):
		stage = problem.Lint
	case stage == "" && strings.HasPrefix(name, "test"):
		stage = problem.Test
	case stage == "" && strings.HasPrefix(name, "build"):
		stage = problem.Build
	}
	all = p.steps("pre"+name, stage, nil, callers)
	commands, separable := commandsOf(text)
	if !separable {
		all = append(all, step{words: append([]string{text}, extra...), script: name, stage: stage})
	}
	for i, words := range commands {
		if i == len(commands)-1 {
			words = append(words, extra...)
		}
		all = append(all, p.command(step{words: words, script: name, stage: stage}, callers)...)
	}
	return append(all, p.steps("post"+name, stage, nil, callers)...)
}

// commandsOf returns the words of each command in a script that only joins plain ones with &&.
// In any other, the commands mean something only together.
func commandsOf(script string) (commands [][]string, separable bool) {
	file, err := sh.NewParser(sh.Variant(sh.LangPOSIX)).Parse(strings.NewReader(script), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil, false
	}
	source := func(node sh.Node) string { return script[node.Pos().Offset():node.End().Offset()] }
	var add func(*sh.Stmt) bool
	add = func(s *sh.Stmt) bool {
		if s.Negated || s.Background || len(s.Redirs) > 0 {
			return false
		}
		if both, ok := s.Cmd.(*sh.BinaryCmd); ok {
			return both.Op == sh.AndStmt && add(both.X) && add(both.Y)
		}
		call, ok := s.Cmd.(*sh.CallExpr)
		if !ok || len(call.Args) == 0 || slices.Contains(stateful, source(call.Args[0])) {
			return false
		}
		var words []string
		for _, variable := range call.Assigns {
			words = append(words, source(variable))
		}
		for _, word := range call.Args {
			words = append(words, source(word))
		}
		commands = append(commands, words)
		return true
	}
	if !add(file.Stmts[0]) {
		return nil, false
	}
	return commands, true
}

// command returns the steps that one command stands for.
func (p *expansion) command(s step, callers []string) []step {
	// The members of a workspace have checks of their own.
	if installs.MatchString(s.String()) || s.formats() || p.hasMembers && fansOut.MatchString(s.String()) {
		return nil
	}
	if slices.Contains(runsAll, s.words[0]) {
		if all, ok := p.runAll(s, callers); ok {
			return all
		}
	}
	if first := s.words[0]; len(s.words) > 1 && slices.Contains([]string{"npm", "pnpm", "yarn", "npx"}, first) {
		rest := s.words[1:]
		if len(rest) > 1 && slices.Contains([]string{"run", "run-script", "exec"}, rest[0]) {
			rest = rest[1:]
		}
		if p.Scripts[rest[0]] != "" && first != "npx" && s.words[1] != "exec" {
			own, extra := []string(nil), rest[1:]
			if dashes := slices.Index(extra, "--"); dashes >= 0 {
				own, extra = extra[:dashes], extra[dashes+1:]
			} else if first == "npm" {
				own, extra = extra, nil
			}
			// The flags among those are the manager's.
			if flag := slices.IndexFunc(own, func(w string) bool { return w[0] == '-' }); flag >= 0 {
				own = own[:flag]
			}
			extra = slices.Concat(own, extra)
			return p.steps(rest[0], s.stage, extra, callers)
		}
		if tools(rest[0]).stage != "" {
			s.words = rest
		}
	}
	return []step{recognise(s)}
}
