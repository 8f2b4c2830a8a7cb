package node

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/shell"
)

var (
	runsAll     = []string{"npm-run-all", "npm-run-all2", "run-p", "run-s"}
	placeholder = regexp.MustCompile(`^\{([@*]|\d+)\}$`)
)

// runAll returns the steps of the scripts that a command of npm-run-all names. It reports
// false where they mean something only together, as when the first to end stops the others.
func (p *expansion) runAll(s step, callers []string) (all []step, ok bool) {
	s = s.without("--max-parallel= --npm-path=")
	tasks, arguments := s.words[1:], []string(nil)
	if dashes := slices.Index(tasks, "--"); dashes >= 0 {
		tasks, arguments = tasks[:dashes], tasks[dashes+1:]
	}
	for _, task := range tasks {
		if task == "--race" || strings.HasPrefix(task, "-") && !strings.HasPrefix(task, "--") && strings.Contains(task, "r") {
			return nil, false
		} else if strings.HasPrefix(task, "-") {
			continue
		}
		unquoted, err := shell.Fields(task, func(string) string { return "" })
		if err != nil || len(unquoted) != 1 || strings.Contains(task, "$") {
			return nil, false
		}
		pattern, rest, _ := strings.Cut(unquoted[0], " ")
		names := p.scriptsLike(pattern)
		if len(names) == 0 {
			return nil, false
		}
		for _, name := range names {
			all = append(all, p.steps(name, s.stage, taskArguments(rest, arguments), callers)...)
		}
	}
	return all, true
}

// scriptsLike lists the scripts that match a glob whose separator is ":", in the manifest's order.
func (p *expansion) scriptsLike(glob string) []string {
	asPath := strings.NewReplacer(":", "/", "/", ":").Replace
	return slices.DeleteFunc(scriptNames(p.dir), func(name string) bool {
		matches, _ := doublestar.Match(asPath(glob), asPath(name))
		return !matches
	})
}

// taskArguments returns the words that follow a task's name, with the command's own arguments for {@} and {1}.
func taskArguments(text string, arguments []string) (words []string) {
	for word := range strings.FieldsSeq(text) {
		m := placeholder.FindStringSubmatch(word)
		if m == nil {
			if word != "--" {
				words = append(words, word)
			}
		} else if n, err := strconv.Atoi(m[1]); err != nil {
			words = append(words, arguments...)
		} else if 0 < n && n <= len(arguments) {
			words = append(words, arguments[n-1])
		}
	}
	return words
}
