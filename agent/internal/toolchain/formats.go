package toolchain

import (
	"encoding/json"
	"errors"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/modfile"

	"selfrepair/internal/config"
	"selfrepair/internal/lines"
)

// formats has a parser for each manifest and settings file that decides which checks there are, by its name.
// None may be stricter than the file's own tool, which says what else is wrong.
var formats = map[string]func(text string) *config.SyntaxError{
	"package.json": parseJSON, "pnpm-workspace.yaml": parseYAML,
	"go.mod": parseGoMod, "go.work": parseGoMod,
	"Cargo.toml": parseTOML, "pyproject.toml": parseTOML, "Pipfile": parseTOML,
	"ruff.toml": parseTOML, ".ruff.toml": parseTOML, "pytest.toml": parseTOML,
	"setup.cfg": parseINI, "tox.ini": parseINI, "pytest.ini": parseINI, ".pytest.ini": parseINI,
	"mypy.ini": parseINI, ".mypy.ini": parseINI,
}

// DecidesChecks reports whether a file is one that detection reads, and that SyntaxOf can parse.
func DecidesChecks(file string) bool { return formats[path.Base(file)] != nil }

// SyntaxOf returns why a file that decides the checks does not parse, or nil. Its text has no BOM.
func SyntaxOf(file, text string) *config.SyntaxError { return formats[path.Base(file)](text) }

func parseTOML(text string) *config.SyntaxError {
	_, fault := config.ParseTOML(text)
	return fault
}

func parseJSON(text string) *config.SyntaxError {
	fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !ok {
		return nil
	}
	line, column := lines.At(text, int(fault.Offset)-1)
	return &config.SyntaxError{Line: line, Column: column, Message: fault.Error()}
}

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

func parseYAML(text string) *config.SyntaxError {
	err := yaml.NewDecoder(strings.NewReader(text)).Decode(new(yaml.Node))
	if err == nil || errors.Is(err, io.EOF) {
		return nil
	}
	m := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(m[1])
	return &config.SyntaxError{Line: max(line, 1), Message: m[2]}
}

// parseGoMod passes over the directives that it does not know, which may be those of a later Go.
func parseGoMod(text string) *config.SyntaxError {
	if strings.Contains(text, "\r") && !strings.Contains(text, "\n") {
		return &config.SyntaxError{Line: 1, Message: "a line ends with CR alone; save the file with LF or CRLF line ends"}
	}
	_, err := modfile.ParseLax("go.mod", []byte(text), nil)
	faults, ok := errors.AsType[modfile.ErrorList](err)
	if !ok {
		return nil
	}
	return &config.SyntaxError{Line: max(faults[0].Pos.Line, 1), Message: faults[0].Err.Error()}
}

// parseINI rejects what both Python's configparser and pytest's iniconfig do.
func parseINI(text string) *config.SyntaxError {
	inSection := false
	for i, line := range lines.Split(withLF(text)) {
		fault := ""
		switch content := strings.TrimSpace(line); {
		case content == "" || content[0] == '#' || content[0] == ';':
		case content[0] == '[' && strings.Contains(content, "]"):
			inSection = true
		case inSection && lines.Indent(line) != "":
		case content[0] == '[':
			fault = "the section's name lacks its closing ]"
		case !inSection:
			fault = "the line comes before any [section]"
		case !strings.ContainsAny(content, "=:"):
			fault = "write name = value, or indent a line that continues a value"
		}
		if fault != "" {
			return &config.SyntaxError{Line: i + 1, Message: fault}
		}
	}
	return nil
}
