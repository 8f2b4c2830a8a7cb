package c

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

func cmakeChecks(_, dir string) []check.Check {
	return []check.Check{
		{Name: "cmake build", Stage: problem.Build, Command: "cmake -B BUILD && cmake --build BUILD", Dir: dir, Run: runCMake},
		{Name: "ctest", Stage: problem.Test, Command: "ctest --test-dir BUILD", Dir: dir, OnDemand: true, Selective: true, Run: runCTest},
	}
}

func buildKey(s *check.Session) string { return "cmake " + s.Check.Dir }

func runCMake(ctx context.Context, s *check.Session) (check.Findings, error) {
	options := slices.Concat(usersOptions(s), s.Check.Settings.Flags)
	// CMake's cache never forgets an option or a compiler, so other ones get a new folder.
	build := filepath.Join(s.Scratch("cmake"), digest(fmt.Append(nil, options, toolVariables(s))))
	if err := keepOnly(build); err != nil {
		return check.Findings{}, err
	}
	s.Shared[buildKey(s)] = build
	c := compiler{session: s, dirs: []string{build}}
	// Configuring every time notices the files that a glob now matches.
	exit, err := c.exec(ctx, check.Cmd{Args: slices.Concat([]string{"cmake", "-S", s.Path(s.Check.Dir)}, options, []string{"-B", build})})
	if err == nil && exit.Code == 0 {
		// Each compiler's lines must stay together. A make too old for the option does not read this variable.
		jobs, together := runtime.NumCPU(), "GNUMAKEFLAGS=--output-sync=target"
		if s.Barrier.ClosesTmp() {
			jobs, together = 1, "GNUMAKEFLAGS=" // make would gather the lines there
		}
		args := slices.Concat([]string{"cmake", "--build", build, "--parallel", strconv.Itoa(jobs)}, configuration(build, "--config"))
		if generated, _ := first(build, "build.ninja", "Makefile"); generated != "" {
			args = append(args, map[string][]string{"build.ninja": {"--", "-k", "0"}, "Makefile": {"--", "-k"}}[generated]...)
		}
		// A project may have CMake put its programs among the sources.
		err = withOwnObjects(ctx, s, func() (err error) {
			exit, err = c.exec(ctx, check.Cmd{Args: args, Env: []string{together, "MAKEFLAGS="}})
			return err
		})
	} else {
		c.problems = nil // those of the programs that CMake tries out
	}
	found := c.findings(exit)
	if found.Failed && len(found.Problems) == 0 && !lacking(&found) {
		addCMakeErrors(s, &found)
	}
	return withoutFolder(found, build), err
}

// withoutFolder writes BUILD for the private build folder, whose path means nothing to the user.
func withoutFolder(found check.Findings, build string) check.Findings {
	hide := strings.NewReplacer(build, "BUILD", filepath.ToSlash(build), "BUILD").Replace
	found.Log = hide(found.Log)
	for i, p := range found.Problems {
		found.Problems[i].Message, found.Problems[i].Detail = hide(p.Message), hide(p.Detail)
	}
	return found
}

var cmakeError = regexp.MustCompile(`(?m)^CMake Error at (.+):(\d+)(?: \(\w+\))?:\n((?:  .*\n|\n)*)`)

func addCMakeErrors(s *check.Session, found *check.Findings) {
	for _, m := range cmakeError.FindAllStringSubmatch(found.Log, -1) {
		if file, ok := s.Resolve(m[1]); ok {
			p := problem.Problem{Path: file, Code: "cmake", Message: strings.Join(strings.Fields(m[3]), " ")}
			if strings.HasPrefix(p.Message, "Parse error") {
				p.Stage, p.Code = problem.Syntax, "syntax"
			}
			p.SetPosition(s.Text(file), number(m[2]), 0)
			found.Add(p)
		}
	}
}

var cacheEntry = regexp.MustCompile(`(?m)^(CMAKE_(?:BUILD_TYPE|(?:C|CXX)_(?:COMPILER|FLAGS|STANDARD)|TOOLCHAIN_FILE|PREFIX_PATH):\w+|\w+:(?:BOOL|UNINITIALIZED))=(.+)$`)

// readCache returns the cache of a build folder, with plain line ends.
func readCache(build string) string {
	_, text := first(build, "CMakeCache.txt")
	return lines.WithEnd(text, "\n")
}

// configuration returns a flag with the configuration to build and test, where the generator has several.
func configuration(build, flag string) []string {
	cache := readCache(build)
	value := func(name string) string {
		if m := regexp.MustCompile(`(?m)^` + name + `:\w+=(.*)`).FindStringSubmatch(cache); m != nil {
			return m[1]
		}
		return ""
	}
	all := strings.Split(value("CMAKE_CONFIGURATION_TYPES"), ";")
	for _, name := range []string{value("CMAKE_DEFAULT_BUILD_TYPE"), value("CMAKE_BUILD_TYPE"), all[0]} {
		if name != "" && slices.Contains(all, name) {
			return []string{flag, name}
		}
	}
	return nil
}

// usersOptions returns the choices in the build folder that the user configured last, which is only read.
func usersOptions(s *check.Session) (options []string) {
	source := filepath.Join(s.Tree.Root(), s.Check.Dir)
	var newest fs.FileInfo
	var cache string
	for _, pattern := range []string{"*", "build/*", "out/build/*"} {
		names, _ := fs.Glob(os.DirFS(source), pattern+"/CMakeCache.txt")
		for _, name := range names {
			info, err := os.Stat(filepath.Join(source, name))
			text := readCache(filepath.Dir(filepath.Join(source, name)))
			if err == nil && strings.Contains(text, "CMAKE_HOME_DIRECTORY:INTERNAL="+filepath.ToSlash(source)+"\n") && (newest == nil || info.ModTime().After(newest.ModTime())) {
				newest, cache = info, text
			}
		}
	}
	for _, m := range cacheEntry.FindAllStringSubmatch(cache, -1) {
		if !strings.HasPrefix(m[1], "CMAKE_") || !strings.HasSuffix(m[1], ":BOOL") {
			// Any other path may be one that the build writes to.
			if strings.HasPrefix(m[1], "CMAKE_") && !strings.Contains(m[1], "DIR") || !strings.Contains(m[2], "/") {
				options = append(options, "-D"+m[1]+"="+m[2])
			}
		}
	}
	return options
}

func runCTest(ctx context.Context, s *check.Session) (check.Findings, error) {
	build, _ := s.Shared[buildKey(s)].(string)
	if name, _ := first(build, "CTestTestfile.cmake"); build == "" || name == "" {
		return check.Findings{NotRun: true}, nil
	}
	report := filepath.Join(build, "selfrepair-tests.xml")
	if err := os.RemoveAll(report); err != nil {
		return check.Findings{}, err
	}
	args := []string{"ctest", "--test-dir", build, "--output-on-failure", "--output-junit", report}
	args = append(args, configuration(build, "-C")...)
	// Flags for the whole toolchain reach here too, and to ctest -D means a dashboard.
	args = append(args, slices.DeleteFunc(slices.Clone(s.Check.Settings.Flags), func(flag string) bool {
		return strings.HasPrefix(flag, "-D") || strings.HasPrefix(flag, "-G") || strings.HasPrefix(flag, "--preset")
	})...)
	var names []string
	for _, unit := range s.Scope.Tests {
		if unit.Check == s.Check.Name {
			names = append(names, cmp.Or(regexp.QuoteMeta(unit.Test), ".*"))
		}
	}
	if names != nil {
		args = append(args, "-R", "^("+strings.Join(names, "|")+")$")
	}
	exit, err := s.Exec(ctx, check.Cmd{Args: args})
	found := check.Findings{Tests: &problem.TestCounts{}}
	found.Conclude(problem.Test, exit)
	// Without a report, as from a CTest before 3.21, the log speaks for the tests.
	text, _ := check.ReadReport(report)
	tests, _ := check.ParseJUnit(text)
	for _, t := range tests {
		if t.Unit = "ctest"; t.Status == problem.Failed {
			t.Message = cmp.Or(gist(t.Detail), t.Message)
			t.File, t.Line = declaration(s, t.Name)
		}
		found.AddTest(s, t)
	}
	return withoutFolder(found, build), err
}

// declaration finds the add_test of a test, to place a failure that names no line.
func declaration(s *check.Session, test string) (file string, line int) {
	added := regexp.MustCompile(`(?i:add_test)\s*\(\s*(NAME\s+)?"?` + regexp.QuoteMeta(test) + `["\s]`)
	for _, file := range s.Files() {
		if filepath.Base(file) == "CMakeLists.txt" {
			if at := added.FindStringIndex(s.Text(file)); at != nil {
				return s.Made(file), 1 + strings.Count(s.Text(file)[:at[0]], "\n")
			}
		}
	}
	return "", 0
}
