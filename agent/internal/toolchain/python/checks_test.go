package python

import (
	"path/filepath"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func TestDetection(t *testing.T) {
	const unit = "import unittest\n"
	for want, files := range map[string]map[string]string{
		"":                                     {"a.py": "", "b.py": ""},
		"python a.py":                          {"a.py": ""},
		"ruff check; mypy src":                 {"pyproject.toml": "[tool.ruff.lint]\n[tool.mypy]\nstrict = true\n[other]\nfiles = 1", "src/a.py": ""},
		"mypy; pyright":                        {"setup.cfg": "[mypy]\n\nfiles = a.py", "pyrightconfig.json": "{}"},
		"python -m pytest":                     {"setup.py": "", "tests/test_a.py": "def test_a(): ..."},
		"python -m unittest discover":          {"setup.py": "", "tests/test_a.py": unit, "tests/__init__.py": ""},
		"python -m unittest discover -s tests": {"setup.py": "", "tests/test_a.py": unit},
	} {
		var got []string
		for _, c := range checks(testkit.Folder(t, files), ".")[1:] {
			if got = append(got, c.Command); c.OnDemand != strings.HasPrefix(c.Command, "python") {
				t.Errorf("%s: OnDemand = %v, but just those that run the project's code must wait", c.Command, c.OnDemand)
			}
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%v gives %q, want %q", files, got, want)
		}
	}
}

func TestTheProjectsOwnVirtualenvComesFirst(t *testing.T) {
	root := testkit.Folder(t, map[string]string{"p/venv/pyvenv.cfg": "", "active/pyvenv.cfg": "", "q/a.py": ""})
	t.Setenv("SELFREPAIR_PYTHON", "")
	t.Setenv("VIRTUAL_ENV", filepath.Join(root, "active"))
	for project, venv := range map[string]string{"p": "p/venv", "q": "active"} {
		if got := interpreter(filepath.Join(root, project)); !strings.HasPrefix(got, filepath.Join(root, venv)) {
			t.Errorf("the interpreter of %s is %s, want one in %s", project, got, venv)
		}
	}
}
