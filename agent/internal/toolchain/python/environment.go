package python

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/safefile"
)

//go:embed helpers/*.py
var helpers embed.FS

// helper puts an embedded script in a folder of its own, where commands can run it.
func helper(s *check.Session, name string) string {
	text, _ := helpers.ReadFile("helpers/" + name)
	file := filepath.Join(s.Scratch(strings.TrimSuffix(name, ".py")), name)
	_ = safefile.Write(file, text) // Python says so if it is not there
	return file
}

// interpreter returns the Python of the project in dir, as the user's own path or as a name on PATH.
func interpreter(dir string) string {
	if chosen := os.Getenv("SELFREPAIR_PYTHON"); chosen != "" {
		return chosen
	}
	var candidates, managed []string
	for _, above := range upwards(dir) {
		if above == dir || hasAny(above, manifests...) || toolchain.Exists(above, ".git") {
			candidates = append(candidates, filepath.Join(above, ".venv"), filepath.Join(above, "venv"))
			managed = append(managed, managedEnvironment(above))
		}
	}
	program, fallback := "bin/python", "python3"
	if runtime.GOOS == "windows" {
		program, fallback = "Scripts/python.exe", "python"
	}
	for _, venv := range slices.Concat(candidates, []string{os.Getenv("VIRTUAL_ENV")}, managed) {
		if venv != "" && toolchain.Exists(venv, "pyvenv.cfg") {
			return filepath.Join(venv, program)
		}
	}
	return fallback
}

func python(s *check.Session) string { return interpreter(filepath.Join(s.Tree.Root(), s.Check.Dir)) }

// environment keeps every Python that a check starts inside the copy.
func environment(s *check.Session) []string {
	if !s.Tree.HasSource(".py") {
		return nil
	}
	// Bytecode is trusted by size and whole seconds, which two patches can share. So none is kept.
	env := []string{"PYTHONDONTWRITEBYTECODE=1"}
	if program := interpreter(s.Tree.Root()); filepath.IsAbs(program) {
		env = append(env, prepend("PATH", filepath.Dir(program)))
	}
	if s.Path("") != s.Tree.Root() {
		env = append(env, prepend("PYTHONPATH", filepath.Dir(helper(s, "sitecustomize.py"))),
			check.OriginalVariable+"="+s.Copy.Top, "SELFREPAIR_COPY="+s.Copy.ToCopyPaths(s.Copy.Top))
	}
	return env
}

func prepend(name, dir string) string {
	return name + "=" + strings.Join(append([]string{dir}, filepath.SplitList(os.Getenv(name))...), string(os.PathListSeparator))
}

var venvHome = regexp.MustCompile(`(?m)^home\s*=\s*(.*\S)`)

func folders(root string) (f toolchain.Folders) {
	home, _ := os.UserHomeDir()
	f.Tools = []string{cmp.Or(os.Getenv("PYENV_ROOT"), filepath.Join(home, ".pyenv"))}
	if program := interpreter(root); filepath.IsAbs(program) {
		venv := filepath.Dir(filepath.Dir(program))
		f.Tools = append(f.Tools, venv)
		if base := venvHome.FindStringSubmatch(toolchain.Read(venv, "pyvenv.cfg")); base != nil {
			f.Tools = append(f.Tools, filepath.Dir(base[1]))
		}
	}
	return f
}

// tool runs a checker: the interpreter's own, or else one on PATH. It returns its standard output.
func tool(ctx context.Context, s *check.Session, name string, args ...string) (string, check.Findings, error) {
	// The PyPI wrapper of pyright would look for a newer version.
	cmd := check.Cmd{Args: slices.Concat([]string{python(s), "-m", name}, args, s.Check.Settings.Flags), Env: []string{"PYRIGHT_PYTHON_IGNORE_WARNINGS=1"}}
	if s.Probing {
		cmd = probe(s, name)
	}
	out, exit, err := s.Capture(ctx, cmd)
	if strings.HasSuffix(strings.TrimSpace(exit.Log), "No module named "+name) {
		if onPath(name) == "" {
			return "", check.Findings{}, notInstalled(s, name)
		}
		cmd.Args, cmd.Probe = slices.Concat([]string{name}, args, s.Check.Settings.Flags), false
		if out, exit, err = s.Capture(ctx, cmd); exit.Code == 127 {
			return "", check.Findings{}, notInstalled(s, name)
		}
	}
	return out, exit.Findings(), err
}

// onPath returns the file that the name of a program stands for, or "".
func onPath(name string) string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		for _, file := range []string{name, name + ".exe", name + ".cmd"} {
			if filepath.IsAbs(dir) && toolchain.Exists(dir, file) {
				return filepath.Join(dir, file)
			}
		}
	}
	return ""
}

// probe fails as running a module would if it is not installed, and runs nothing of it.
func probe(s *check.Session, module string) check.Cmd {
	const script = "import importlib.util as u, sys; u.find_spec(sys.argv[1]) or sys.exit('No module named ' + sys.argv[1])"
	return check.Cmd{Args: []string{python(s), "-c", script, module}, Probe: true}
}

func notInstalled(s *check.Session, name string) error {
	return &check.NotInstalled{Message: fmt.Sprintf("%s is not installed for %s; install it there, or name another interpreter in SELFREPAIR_PYTHON", name, python(s))}
}
