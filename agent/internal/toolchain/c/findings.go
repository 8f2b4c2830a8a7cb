package c

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

var (
	missingHeader  = regexp.MustCompile(`^(?:(\S+): No such file or directory|'(\S+)' file not found)`)
	missingTool    = regexp.MustCompile(`(?m)^(\S*make\S*: [^\s.]\S*: (No such file or directory|Command not found)|\S*sh: [^.\n]*not found)\n.*Error 127|No CMAKE_\w+_COMPILER could be found|Could not find compiler set in|unable to find a build program|CMake \S+ or higher is required|is not a full path to an existing compiler`)
	missingPackage = regexp.MustCompile(`Could not find a package configuration file provided by\s+"([^"]+)"`)
	missingLibrary = regexp.MustCompile(`cannot find -l\S+|library not found for|Could NOT find \w+.*|required packages? (was|were) not found|was not found in the pkg-config search path`)
)

// findings sums up a build. Each file is a unit.
func (c *compiler) findings(exit check.Exit) (found check.Findings) {
	s := c.session
	found.Conclude(s.Check.Stage, exit)
	// gcc tells of a function that is not declared only at its first call.
	found.Cut = c.cut || len(c.problems) >= maxMessages || len(c.undeclared) > 0
	files := s.Files()
	// A build tool does not say which files it never came to.
	clean := problem.Passed
	if found.Failed {
		clean = problem.NotRun
		slips := map[string]bool{}
		for _, p := range c.errors() {
			found.AddOnce(c.uninstalled(p, files, slips))
		}
	}
	found.RecordCompiled(problem.Build, slices.DeleteFunc(files, func(file string) bool { return !slices.Contains(language.Extensions, path.Ext(file)) }), clean)
	return found
}

// lacking reports whether a failure is that of a missing tool or library, and adds it if so.
func lacking(found *check.Findings) bool {
	if m := missingPackage.FindStringSubmatch(found.Log); m != nil {
		p := problem.Problem{Detail: found.Log}
		check.MarkOutside(&p, problem.MissingDependency, m[1], "CMake did not find the package "+m[1]+
			"; install it with its development files, or add its folder to CMAKE_PREFIX_PATH")
		found.Add(p)
		return true
	}
	return found.Lacking(problem.MissingTool, missingTool, "install that tool, or start your editor with it on PATH") ||
		found.Lacking(problem.MissingDependency, missingLibrary, "install that library with its development files")
}

// uninstalled turns the error about a library's missing header into one about the
// machine. A name that is close to a standard header or one that the project has or includes is a slip.
// slips keeps that answer for each name.
func (c *compiler) uninstalled(p problem.Problem, files []string, slips map[string]bool) problem.Problem {
	m := missingHeader.FindStringSubmatch(p.Message)
	if m == nil || p.Path == "" {
		return p
	}
	name := m[1] + m[2]
	if !strings.Contains(lines.Text(c.session.Text(p.Path), p.Line), "<"+name+">") || !strings.ContainsAny(name, "./") {
		return p
	}
	if _, known := slips[name]; !known {
		slips[name] = slices.ContainsFunc(slices.Concat(standardHeaders, files), func(file string) bool {
			return likeHeader(name, file) || likeHeader(path.Base(name), path.Base(file)) || path.Base(name) == path.Base(file)
		}) || c.includesLike(name, files)
	}
	if slips[name] || presentName("<"+name+">") != "" {
		return p
	}
	message := "the header " + name + " was not found; install its library with the development files"
	check.MarkOutside(&p, problem.MissingDependency, name, message)
	return p
}

var complaint = regexp.MustCompile(`(?im)^.*(assert|\bfail|expected|\berror\b|segmentation fault|sanitizer).*$`)

// gist picks the lines of a test's output that say why it failed.
func gist(output string) string {
	for _, at := range complaint.FindAllStringIndex(output, 50) {
		line := strings.TrimSpace(output[at[0]:at[1]])
		if strings.HasSuffix(line, ": Failure") {
			// GoogleTest gives the place first, and the reason under it.
			reason, _, _ := strings.Cut(output[at[1]:], "\n[")
			return strings.TrimSpace(reason)
		}
		if !strings.Contains(line, " -W") {
			return line
		}
	}
	return ""
}
