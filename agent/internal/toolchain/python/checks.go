package python

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/config"
	"selfrepair/internal/problem"
)

var (
	mypyTargets   = regexp.MustCompile(`(?m)^(files|packages|modules)\s*=`)
	showcase      = regexp.MustCompile(`^(\.|example|demo|sample|sandbox)`)
	unittestStyle = regexp.MustCompile(`\bTestCase\b|\bunittest\b`)
	pytestStyle   = regexp.MustCompile(`(?m)^(import|from) pytest\b|^(async )?def test`)
)

func checks(root, dir string) []check.Check {
	top := filepath.Join(root, dir)
	all := []check.Check{{Name: "python syntax", Stage: problem.Syntax, Command: "python (parses each file)", Run: parse}}
	if usesRuff(top) {
		all = append(all, check.Check{Name: "ruff", Stage: problem.Lint, Command: "ruff check", Run: ruff})
	}
	// Code with a type error still runs, so these do not hold up the tests.
	if settings, ok := section(top, "mypy"); ok {
		var m mypy
		if !mypyTargets.MatchString(settings) {
			if m = (mypy{"."}); toolchain.Exists(top, "src") {
				m = mypy{"src"}
			}
		}
		all = append(all, check.Check{Name: "mypy", Stage: problem.Lint, Command: strings.Join(append([]string{"mypy"}, m...), " "), Run: m.run})
	}
	if _, ok := section(top, "pyright"); ok || toolchain.Exists(top, "pyrightconfig.json") {
		all = append(all, check.Check{Name: "pyright", Stage: problem.Lint, Command: "pyright", Run: pyright})
	}
	r, tested := runnerOf(top)
	inside := memberFolders(top)
	if tested {
		// unittest starts at the first test, which may be a member's.
		inMember := func(member string) bool { return config.Within(member, filepath.Join(top, r[len(r)-1])) }
		if !slices.ContainsFunc(inside, inMember) {
			all = append(all, r.check(ignoring(r, top, inside)))
		}
	} else if script := loneScript(top); script != "" {
		all = append(all, check.Check{Name: toolchain.SmokeRun, Stage: problem.Test, Command: "python " + script, OnDemand: true, Run: smoke(script).run})
	}
	for i := range all {
		all[i].Dir = dir
	}
	// A member's tests expect its folder and its settings, and may have the same names as another's.
	for _, member := range inside {
		own, ok := runnerOf(member)
		if !ok {
			continue
		}
		if tested && r[0] == "pytest" {
			own = r
		}
		c := own.check(own)
		rel, _ := filepath.Rel(root, member)
		c.Dir = filepath.ToSlash(rel)
		c.Name += " (" + c.Dir + ")"
		all = append(all, c)
	}
	return all
}

func usesRuff(dir string) bool {
	_, ok := section(dir, "ruff")
	return ok || hasAny(dir, "ruff.toml", ".ruff.toml")
}

// check returns the check that shows as r and runs as actual.
func (r runner) check(actual runner) check.Check {
	c := check.Check{Name: r[0], Stage: problem.Test, Command: "python -m " + strings.Join(r, " "),
		OnDemand: true, Selective: true, Run: actual.run}
	if r[0] == "django" {
		c.Name, c.Command = "django test", "python "+r[1]+" test --noinput"
	}
	return c
}

// ignoring keeps the runner in top out of some folders. unittest enters none that is no package anyway.
func ignoring(r runner, top string, dirs []string) runner {
	for _, dir := range dirs {
		if rel, _ := filepath.Rel(top, dir); r[0] == "pytest" {
			r = append(slices.Clip(r), "--ignore="+rel)
		}
	}
	return r
}

// runnerOf picks pytest where it has settings or the tests need it, and otherwise Django's runner or unittest.
func runnerOf(dir string) (runner, bool) {
	_, configured := section(dir, "pytest")
	if configured || hasAny(dir, "pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py") {
		return runner{"pytest"}, true
	}
	script := djangoScript(dir)
	// Loose scripts own no folders: whatever lies under them may be anybody's.
	if script == "" && !hasAny(dir, manifests...) && !hasAny(dir, "tests", "test") {
		if beside, _ := filepath.Glob(filepath.Join(dir, "*test*.py")); len(beside) == 0 {
			return nil, false
		}
	}
	first := findFile(dir, testName.MatchString)
	text := toolchain.Read(first)
	// Django runs none of pytest's tests, nor any outside the folder of its script.
	within := first == "" || config.Within(filepath.Join(dir, script, ".."), first)
	if script != "" && within && !pytestStyle.MatchString(text) {
		return runner{"django", script}, true
	}
	if first == "" {
		return nil, false
	}
	declared := strings.Contains(toolchain.Read(dir, "pyproject.toml")+toolchain.Read(dir, "requirements.txt")+toolchain.Read(dir, "requirements-dev.txt"), "pytest")
	if declared || pytestStyle.MatchString(text) || !unittestStyle.MatchString(text) {
		return runner{"pytest"}, true
	}
	// Discovery does not enter a folder that is no package.
	if start, _ := filepath.Rel(dir, filepath.Dir(first)); start != "." && !toolchain.Exists(dir, start, "__init__.py") {
		return runner{"unittest", "discover", "-s", filepath.ToSlash(start)}, true
	}
	return runner{"unittest", "discover"}, true
}

// djangoScript returns the manage.py of the Django project in dir, which may lie one folder down, or "".
func djangoScript(dir string) string {
	below, _ := fs.Glob(os.DirFS(dir), "*/manage.py")
	// A library keeps one to show how it is used.
	below = slices.DeleteFunc(below, showcase.MatchString)
	for _, script := range append([]string{"manage.py"}, below...) {
		if strings.Contains(toolchain.Read(dir, script), "django") {
			return script
		}
	}
	return ""
}

// loneScript names the only Python file of a folder that has no manifest.
func loneScript(dir string) (script string) {
	if hasAny(dir, manifests...) {
		return ""
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if isSource(e.Name()) {
			if script != "" {
				return ""
			}
			script = e.Name()
		}
	}
	return script
}
