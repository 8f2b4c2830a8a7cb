package python

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/safefile"
)

var packageManager = &toolchain.Manager{
	Manifests: []string{"pyproject.toml", "requirements.txt"}, Locks: []string{"uv.lock"},
	Listed: listedDistributions, Cure: cure, Install: install,
}

// managerOf is "uv" or "pip", or "" for a project that another tool manages.
func managerOf(tree *shadow.Tree, dir string) string {
	switch path.Base(toolchain.Nearest(tree, dir, "uv.lock", "poetry.lock", "pdm.lock", "Pipfile")) {
	case "uv.lock":
		return "uv"
	case ".":
		return "pip"
	}
	return ""
}

// uv takes only wheels, since building anything else runs its code, and it never sees the user's virtualenv.
func uv(ctx context.Context, s *check.Session, args ...string) error {
	private := filepath.Join(s.Copy.Scratch, "packages-uv")
	return toolchain.Manage(ctx, s, check.Cmd{
		Args: slices.Concat([]string{"uv"}, args, []string{"--no-build", "--quiet", "--python", python(s)}),
		Env: []string{"UV_CACHE_DIR=" + filepath.Join(private, "cache"), "UV_PYTHON_DOWNLOADS=never",
			"UV_PROJECT_ENVIRONMENT=" + filepath.Join(private, "venv")},
	})
}

func cure(tree *shadow.Tree, need toolchain.Need) *toolchain.Command {
	manager, args := managerOf(tree, need.Dir), []string{"add"}
	if need.Dev {
		args = append(args, "--dev")
	}
	args = append(args, need.Packages...)
	c := &toolchain.Command{Dir: need.Dir}
	switch {
	case manager == "uv" && need.Packages == nil:
		c.Line = "uv sync"
		c.Run = func(ctx context.Context, s *check.Session) error { return uv(ctx, s, "lock") }
	case manager == "uv":
		c.Line = "uv " + strings.Join(args, " ")
		c.Run = func(ctx context.Context, s *check.Session) error { return uv(ctx, s, append(args, "--no-sync")...) }
	case manager == "pip" && need.Packages != nil:
		// pip keeps no manifest. Whether the packages exist shows when they are installed for the check.
		c.Line = "python -m pip install " + strings.Join(need.Packages, " ")
		c.Run = func(_ context.Context, s *check.Session) error {
			file := pipManifest(s.Tree, need.Dir)
			text, err := withRequirements(path.Base(file), s.Text(file), need.Packages)
			if err != nil {
				return err
			}
			if err := s.Copy.Remove(file); err != nil { // it may be a link
				return err
			}
			return safefile.Write(s.Made(file), []byte(text))
		}
	default:
		return nil
	}
	return c
}

func pipManifest(tree *shadow.Tree, dir string) string {
	return toolchain.Nearest(tree, dir, "requirements.txt", "pyproject.toml")
}

// install leaves every virtualenv alone. The packages go into a folder that comes first on the module path.
func install(tree *shadow.Tree, dir string) *toolchain.Command {
	switch file := pipManifest(tree, dir); {
	case managerOf(tree, dir) == "uv":
		return &toolchain.Command{Line: "uv sync", Dir: dir, Run: installLocked}
	case managerOf(tree, dir) != "pip":
		return nil
	case path.Base(file) == "requirements.txt":
		return &toolchain.Command{Line: "python -m pip install -r requirements.txt", Dir: dir, Run: installAdded}
	}
	return &toolchain.Command{Line: "python -m pip install -e .", Dir: dir, Run: installAdded}
}

func installLocked(ctx context.Context, s *check.Session) error {
	list := filepath.Join(s.Scratch("export"), "requirements.txt")
	err := uv(ctx, s, "export", "--frozen", "--all-packages", "--no-emit-workspace", "--no-hashes", "--no-header",
		"--output-file", list)
	if err != nil {
		return err
	}
	return layer(s, toolchain.Read(list), func(list, target string) error {
		return uv(ctx, s, "pip", "install", "--no-deps", "--target", target, "-r", list)
	})
}

// installAdded installs the requirements that the patch brings. The user's environment has the rest.
func installAdded(ctx context.Context, s *check.Session) error {
	var options, added []string
	for _, name := range []string{"requirements.txt", "pyproject.toml"} {
		file := path.Join(s.Check.Dir, name)
		before, _ := s.Tree.Snapshot.Read(file)
		after, _ := s.Tree.Read(file)
		options = append(options, indexOption.FindAllString(after, -1)...)
		had := requirements(name, before)
		added = append(added, slices.DeleteFunc(requirements(name, after), func(r string) bool {
			return slices.Contains(had, r) || strings.ContainsAny(r, `@/\`) // what a URL or a path names may be built
		})...)
	}
	if added == nil {
		return nil
	}
	return layer(s, strings.Join(append(options, added...), "\n"), func(list, target string) error {
		return toolchain.Manage(ctx, s, check.Cmd{Args: []string{python(s), "-m", "pip", "install", "--quiet",
			"--only-binary=:all:", "--no-input", "--no-cache-dir", "--disable-pip-version-check", "--no-user",
			"--target", target, "-r", list}})
	})
}

// layer puts some requirements on the session's module path. They are installed once for each interpreter.
func layer(s *check.Session, wanted string, fill func(list, target string) error) error {
	sum := sha256.Sum256([]byte(python(s) + "\n" + wanted))
	home := s.Scratch("layer")
	target := filepath.Join(home, fmt.Sprintf("%x", sum[:8]))
	if done := target + ".done"; !toolchain.Exists(done) {
		list := filepath.Join(home, "requirements.txt")
		err := cmp.Or(os.RemoveAll(target), safefile.Write(list, []byte(wanted+"\n")))
		if err == nil {
			err = fill(list, target)
		}
		if err == nil {
			err = safefile.Write(done, nil)
		}
		if err != nil {
			return err
		}
	}
	search := os.Getenv("PYTHONPATH")
	for _, pair := range s.Env {
		if value, sets := strings.CutPrefix(pair, "PYTHONPATH="); sets {
			search = value
		}
	}
	folders := append(filepath.SplitList(search), target)
	s.Env = append(s.Env, "PYTHONPATH="+strings.Join(folders, string(os.PathListSeparator)))
	return nil
}
