package python

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
	"selfrepair/agent/internal/toolchain"
)

var libraries = &toolchain.Libraries{
	Locks:  []string{"uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"},
	Pins:   pins,
	Open:   openLibraries,
	Public: func(file string) bool { return path.Ext(file) == ".py" || path.Ext(file) == ".pyi" },
	Module: publicModule,
	Mend:   replaceDropped,
}

var (
	listsRequirements = regexp.MustCompile(
		`(^|/)(pyproject\.toml|setup\.(py|cfg)|Pipfile|(requirements|constraints)([^/]*|/[^/]+)\.(txt|in))$`)
	requirement = regexp.MustCompile(`(?m)(?:^\s*|["'])([A-Za-z][\w.-]*)(?:\[[^\]\n]*\])? *\(?([<>=~]=?[<>=~!\w.*, ]+)`)
	// tableEntry is a requirement as Poetry and Pipenv write it.
	tableEntry   = regexp.MustCompile(`(?m)^([\w.-]+) *= *(?:\{.*version *= *)?["']([\^~<>=]*\d[^"'\n]*)`)
	tableOfNeeds = regexp.MustCompile(`(?m)^\[[\w.-]*(?:dependencies|packages)\]\s*\n(?:[^\[].*\n?)*`)
	pipenvEntry  = regexp.MustCompile(`"([\w.-]+)": \{[^{}]*"version": "(.+)"`)
	pythonRange  = regexp.MustCompile(`(?m)^(requires-python) *= *["'](.+)["']`)
	nameMarks    = regexp.MustCompile(`[-_.]+`)
)

func normalName(name string) string { return nameMarks.ReplaceAllString(strings.ToLower(name), "-") }

func pins(file, text string) (all []toolchain.Pin) {
	switch base := path.Base(file); {
	case base == "uv.lock", base == "poetry.lock", base == "pdm.lock":
		all = toolchain.PinsIn(toolchain.LockedPackage, text)
	case base == "Pipfile.lock":
		all = toolchain.PinsIn(pipenvEntry, text)
	case base == ".python-version":
		all = []toolchain.Pin{{Name: "python", Version: toolchain.VersionIn(text)}}
	case listsRequirements.MatchString(file):
		for _, m := range requirement.FindAllStringSubmatch(text, -1) {
			// A single = sets an option.
			if !strings.HasPrefix(m[2], "=") || strings.HasPrefix(m[2], "==") {
				all = append(all, toolchain.Pin{Name: m[1], Version: toolchain.VersionIn(m[2])})
			}
		}
		all = append(all, toolchain.PinsIn(pythonRange, text)...)
		all = append(all, toolchain.PinsIn(tableEntry, strings.Join(tableOfNeeds.FindAllString(text, -1), "\n"))...)
	}
	for i := range all {
		if all[i].Name = normalName(all[i].Name); all[i].Name == "python" || all[i].Name == "requires-python" {
			all[i].Name, all[i].Language = "Python", true
		}
	}
	return all
}

func openLibraries(ctx context.Context, p *rules.Project, _ string) func(string) (toolchain.Library, bool) {
	records := sync.OnceValue(func() map[string]string {
		all := map[string]string{}
		// Without an interpreter nothing is installed.
		_ = p.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
			const script = `import sys; print(*sys.path[1:], sep="\n")`
			out, _, err := s.Capture(ctx, check.Cmd{Args: []string{python(s), "-c", script}})
			for dir := range strings.Lines(s.ToUserPaths(out)) {
				found, _ := filepath.Glob(filepath.Join(strings.TrimSpace(dir), "*.dist-info"))
				for _, info := range found {
					noteModules(all, info)
				}
			}
			return err
		})
		return all
	})
	return func(source string) (toolchain.Library, bool) {
		top, _, _ := strings.Cut(source, ".")
		if top == "" || records()[top] == "" {
			return toolchain.Library{}, false
		}
		info := records()[top]
		name, version, _ := strings.Cut(strings.TrimSuffix(filepath.Base(info), ".dist-info"), "-")
		l := toolchain.Library{Name: normalName(name), Version: version,
			Dir: filepath.Join(filepath.Dir(info), top), Notes: filepath.Join(info, "METADATA")}
		if !toolchain.Exists(l.Dir) {
			l.Dir += ".py"
		}
		return l, true
	}
}

var recordedModule = regexp.MustCompile(`(?m)^(\w+)(?:/|\.py,)`)

// noteModules notes the top-level modules that an installed distribution has brought. The first on the path counts.
func noteModules(all map[string]string, info string) {
	for _, m := range recordedModule.FindAllStringSubmatch(toolchain.Read(info, "RECORD"), -1) {
		if all[m[1]] == "" {
			all[m[1]] = info
		}
	}
}

// keptAside matches what is private, or only kept for those who have not moved on.
var keptAside = regexp.MustCompile(`(^|/)(_|(v\d+|compat|deprecated|legacy)(/|$))`)

func publicModule(l toolchain.Library, file string) string {
	file = strings.TrimSuffix("/"+strings.TrimSuffix(file, path.Ext(file)), "/__init__")
	if keptAside.MatchString(file) || filepath.Ext(l.Dir) == ".py" {
		return ""
	}
	return filepath.Base(l.Dir) + strings.ReplaceAll(file, "/", ".")
}
