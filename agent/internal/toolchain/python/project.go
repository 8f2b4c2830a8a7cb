package python

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
)

func hasAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return toolchain.Exists(dir, name) })
}

// upwards lists a folder and those above it, as far as its repository. The home folder is no project's.
func upwards(dir string) []string {
	home, _ := os.UserHomeDir()
	all := toolchain.InRepository(dir)
	if at := slices.Index(all, home); at > 0 {
		return all[:at]
	}
	return all
}

// findFile returns the first file under top whose name matches.
func findFile(top string, matches func(name string) bool) (found string) {
	ignore.Walk(top, ignore.At(top, top), func(dir string, files []string) bool {
		if i := slices.IndexFunc(files, matches); i >= 0 && found == "" {
			found = filepath.Join(dir, files[i])
		}
		return found == ""
	})
	return found
}

func isSource(name string) bool { return strings.HasSuffix(name, ".py") }

// hasSource keeps a requirements.txt that only installs tools from making a project.
func hasSource(dir string) bool { return findFile(dir, isSource) != "" }

// workspace returns the root of the uv workspace that has dir as a member.
func workspace(dir string) string {
	for _, above := range upwards(dir)[1:] {
		if slices.Contains(memberFolders(above), dir) {
			return above
		}
		rel, _ := filepath.Rel(above, dir)
		// The requirements of a project's tests or docs do not make them a project, nor does its manage.py.
		part := slices.Contains([]string{"tests", "test", "docs"}, rel) ||
			djangoScript(above) == rel+"/manage.py" && !hasAny(dir, "requirements.txt", "Pipfile")
		if part && !hasAny(dir, "pyproject.toml", "setup.py", "setup.cfg") && hasAny(above, manifests...) {
			return above
		}
	}
	return dir
}

var localDependency = regexp.MustCompile(`(?m)\bpath\s*=\s*["'](\.\.[^"']*)["']|^(?:-e\s+|--editable\s+)?(\.\.[^\s\[]*)`)

// requires lists the folders beside the project that it depends on by path.
func requires(dir string) (dirs []string) {
	for _, m := range localDependency.FindAllStringSubmatch(toolchain.Read(dir, "pyproject.toml")+"\n"+toolchain.Read(dir, "Pipfile")+"\n"+toolchain.Read(dir, "requirements.txt"), -1) {
		dirs = append(dirs, filepath.Join(dir, m[1]+m[2]))
	}
	return dirs
}

// section returns a tool's settings from whichever file has them.
func section(dir, tool string) (text string, ok bool) {
	heading := regexp.MustCompile(`(?m)^\[(?:tool[.:])?` + tool + `(?:\.[^\]\n]*)?\].*\n?((?:(?:[^\[\n].*)?\n|[^\[\n].*$)*)`)
	for _, name := range []string{tool + ".ini", "." + tool + ".ini", "pyproject.toml", "setup.cfg", "tox.ini"} {
		if m := heading.FindStringSubmatch(toolchain.Read(dir, name)); m != nil {
			return m[1], true
		}
	}
	// TOML has other ways to write a table than under a heading of its own.
	all, _ := config.ParseTOML(toolchain.Read(dir, "pyproject.toml"))
	tools, _ := all["tool"].(map[string]any)
	settings, ok := tools[tool].(map[string]any)
	written, _ := toml.Marshal(settings)
	return string(written), ok
}
