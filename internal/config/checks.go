package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"selfrepair/internal/problem"
	"selfrepair/internal/spell"
)

// A CheckKey describes one key of a [[check]] table.
type CheckKey struct {
	Key
	in func(*Check) any
}

// CheckKeys lists the keys of a [[check]] table.
var CheckKeys = []CheckKey{
	{Key{Name: "command", Doc: "A shell command. It passes when it exits with 0."}, func(c *Check) any { return &c.Command }},
	{Key{Name: "name", Doc: "The name in results. The default is the command."}, func(c *Check) any { return &c.Name }},
	{Key{Name: "stage", Choices: []string{"syntax", "build", "lint", "test"},
		Doc: "The default is `build`. A failure at `syntax` or `build` keeps later stages from running."},
		func(c *Check) any { return (*string)(&c.Stage) }},
	{Key{Name: "when", Choices: []string{"save", "asked"},
		Doc: "Whether it runs in the background. The default is `asked` for the test stage and `save` otherwise."},
		func(c *Check) any { return &c.When }},
	{Key{Name: "cwd", Doc: "The folder to run in, inside the project."}, func(c *Check) any { return &c.Cwd }},
	{Key{Name: "env", Doc: "A table of environment variables."}, func(c *Check) any { return &c.Env }},
	{Key{Name: "env_file", Doc: "A dotenv file, relative to the project. `env` wins over it."}, func(c *Check) any { return &c.EnvFile }},
	{Key{Name: "artifacts", Doc: "Files or folders, relative to `cwd`, that the command must make anew and not leave empty."},
		func(c *Check) any { return &c.Artifacts }},
	{Key{Name: "timeout_seconds", Min: 1, Doc: "The default is 300, or 900 at the test stage."}, func(c *Check) any { return &c.TimeoutSeconds }},
}

func (l Layer) setChecks(s *Settings, value any) error {
	tables, ok := value.([]any)
	if !ok {
		tables = []any{value}
	}
	s.Checks = nil
	for i, table := range tables {
		l.nth = i + 1
		c, err := l.readCheck(table)
		if err != nil {
			return err
		}
		// Results and judging tell checks apart by name.
		for name, n := c.Name, 2; slices.ContainsFunc(s.Checks, func(o Check) bool { return o.Name == c.Name }); n++ {
			c.Name = fmt.Sprintf("%s (%d)", name, n)
		}
		s.Checks = append(s.Checks, c)
	}
	s.Sources["check"] = l.Name
	return nil
}

func (l Layer) readCheck(value any) (Check, error) {
	c := Check{Stage: problem.Build}
	table, ok := value.(map[string]any)
	if !ok {
		return c, l.errorf("check", "must be a list of tables, each written [[check]]")
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		i := slices.IndexFunc(CheckKeys, func(k CheckKey) bool { return fold(k.Name) == fold(name) })
		if i < 0 {
			var names []string
			for _, k := range CheckKeys {
				names = append(names, k.Name)
			}
			return c, l.errorf("check."+name, "is not a setting; the nearest is check.%s", spell.Nearest(name, names))
		}
		if err := CheckKeys[i].assign(CheckKeys[i].in(&c), table[name]); err != nil {
			return c, l.errorf("check."+name, "%v", err)
		}
	}
	if c.Command == "" {
		return c, l.errorf("check", "needs a command")
	}
	if c.Cwd != "" && !filepath.IsLocal(c.Cwd) {
		return c, l.errorf("check.cwd", "must be a folder inside the project, not %q", c.Cwd)
	}
	for _, artifact := range c.Artifacts {
		if path := filepath.Join(c.Cwd, artifact); filepath.IsAbs(artifact) || !filepath.IsLocal(path) || path == "." {
			return c, l.errorf("check.artifacts", "must lie inside the project, and %q does not", artifact)
		}
	}
	c.Name = cmp.Or(c.Name, c.Command)
	if c.When == "" {
		if c.When = "save"; c.Stage == problem.Test {
			c.When = "asked"
		}
	}
	return c, nil
}

// HasChecks reports whether a project's settings file names checks of its own.
// A file that cannot be read has none; Load reports why.
func HasChecks(file string) bool {
	layer, err := fileLayer(file, true)
	s := Defaults()
	return err == nil && layer.apply(&s, "", layer.Values) == nil && len(s.Checks) > 0
}
