// Package python is the Python toolchain: the parser, ruff, mypy, pyright,
// pytest and unittest, all from the project's own virtualenv.
package python

import (
	"regexp"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/toolchain"
)

var (
	manifests = []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "pytest.ini", "tox.ini", "manage.py"}
	syntax    = lex.Syntax{LineComment: "#", Quotes: `"'`, LongQuotes: []string{`"""`, `'''`}, Indented: true}
	testName  = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test|tests?)\.py$`)
)

// Toolchain describes Python.
var Toolchain = &toolchain.Toolchain{
	Name:        "python",
	Manifests:   manifests,
	Accepts:     hasSource,
	Loose:       true,
	Workspace:   workspace,
	Members:     members,
	Checks:      checks,
	Requires:    requires,
	Environment: environment,
	Folders:     folders,
	Rules:       grammar,
	Follows:     follows,
	Manager:     packageManager,
	Libraries:   libraries,
	Formatter:   formatter,
	Scaffold:    scaffold,
	Language:    language,
}

var language = toolchain.Language{
	Extensions:  []string{".py", ".pyi"},
	Syntax:      syntax,
	Idioms:      idioms,
	Declares:    declarationForms,
	Definition:  regexp.MustCompile(`^\s*(?:(?:async\s+)?def|class)\s+([\pL_][\pL\d_]*)|^([\pL_][\pL\d_]*)\s*(?::[^=]+)?=[^=]`),
	Import:      regexp.MustCompile(`^\s*(import\s+[\w.]+[\w., ]*|from\s+[\w.]+\s+import\b[^;]*)\s*(#.*)?$`),
	TestCode:    regexp.MustCompile(`(?m)^\s*((async )?def test|(import|from) (pytest|unittest)\b)`),
	TestFile:    regexp.MustCompile(testName.String() + `|(^|/)conftest\.py$`),
	Settings:    regexp.MustCompile(`(^|/)(pyproject\.toml|setup\.(py|cfg)|\.?(tox|pytest|mypy)\.ini|\.?(ruff|pytest)\.toml|pyrightconfig\.json|requirements[^/]*\.txt|Pipfile(\.lock)?|(uv|poetry)\.lock|\.coveragerc|(conftest|noxfile|sitecustomize|usercustomize)\.py)$`),
	Suppression: regexp.MustCompile(`(?i)#\s*(noqa|type:\s*ignore|(pyright|mypy|ruff|flake8|pylint):|pragma:\s*no cover|nosec)|@(\w+\.)?no_type_check\b`),
	Escape:      regexp.MustCompile(`\b(exit|_exit|quit|SystemExit)\(0?\)|PYTEST_(CURRENT_TEST|VERSION)|["'](pytest|unittest)["']\s+(not\s+)?in\s+sys\.|\bpytest\.(skip|xfail|exit)\(|\bSkipTest\b|\binspect\.(stack|currentframe)\(|\b_getframe\(`),
	Module:      module,
	Wordings:    wordings,
}
