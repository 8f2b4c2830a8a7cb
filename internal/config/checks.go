package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/reviewdog/errorformat"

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
	{Key{Name: "reader", Choices: []string{"lines", "errorformat", "sarif", "junit"},
		Doc: "How the output is read. The default, `lines`, takes `file:line:col: message` and keeps anything else as a log."},
		func(c *Check) any { return &c.Reader }},
	{Key{Name: "errorformat", Doc: "A list of Vim errorformat patterns. Giving one selects that reader."}, func(c *Check) any { return &c.Errorformat }},
	{Key{Name: "report", Doc: "The SARIF or JUnit files that the command writes, as a pattern relative to `cwd`. The default is its standard output."},
		func(c *Check) any { return &c.Report }},
}

// AdjustKeys lists the keys of an [[adjust]] table.
var AdjustKeys = append([]CheckKey{
	{Key{Name: "name", Doc: "A detected check, such as `go test`, or a toolchain, such as `go`, for all of its checks."}, func(c *Check) any { return &c.Name }},
	{Key{Name: "flags", Doc: "A list of arguments for the tool."}, func(c *Check) any { return &c.Flags }},
	{Key{Name: "when", Choices: []string{"save", "asked", "never"}, Doc: "Whether it runs in the background, only when asked for, or not at all."},
		func(c *Check) any { return &c.When }},
}, slices.DeleteFunc(slices.Clone(CheckKeys), func(k CheckKey) bool {
	return !slices.Contains([]string{"env", "env_file", "timeout_seconds"}, k.Name)
})...)

// FixerKeys lists the keys of a [[fixer]] table.
var FixerKeys = append([]CheckKey{
	{Key{Name: "command", Doc: "A shell command. What it changes in the private copy is tried as a fix."},
		func(c *Check) any { return &c.Command }},
	{Key{Name: "timeout_seconds", Min: 1, Doc: "The default is 300."}, func(c *Check) any { return &c.TimeoutSeconds }},
}, slices.DeleteFunc(slices.Clone(CheckKeys), func(k CheckKey) bool {
	return !slices.Contains([]string{"name", "cwd", "env"}, k.Name)
})...)

func (l Layer) setFixers(s *Settings, value any) error {
	s.Fixers = nil
	for i, table := range asList(value) {
		l.nth = i + 1
		var c Check
		if err := l.readTable("fixer", FixerKeys, table, &c); err != nil {
			return err
		}
		if c.Command == "" {
			return l.errorf("fixer", "needs a command")
		}
		if c.Cwd != "" && !filepath.IsLocal(c.Cwd) {
			return l.errorf("fixer.cwd", "must be a folder inside the project, not %q", c.Cwd)
		}
		c.Name = cmp.Or(c.Name, c.Command)
		s.Fixers = append(s.Fixers, c)
	}
	return nil
}

func asList(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

func (l Layer) setAdjustments(s *Settings, value any) error {
	for i, table := range asList(value) {
		l.nth = i + 1
		var c Check
		if err := l.readTable("adjust", AdjustKeys, table, &c); err != nil {
			return err
		}
		if c.Name == "" {
			return l.errorf("adjust", "needs the name of a check or of a toolchain")
		}
		s.Adjustments = append(s.Adjustments, c)
	}
	return nil
}

func (l Layer) readTable(kind string, keys []CheckKey, value any, c *Check) error {
	table, ok := value.(map[string]any)
	if !ok {
		return l.errorf(kind, "must be a list of tables, each written [[%s]]", kind)
	}
	if err := l.spelledOnce(kind+".", table); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		i := slices.IndexFunc(keys, func(k CheckKey) bool { return fold(k.Name) == fold(name) })
		if i < 0 {
			var names []string
			for _, k := range keys {
				names = append(names, k.Name)
			}
			return l.errorf(kind+"."+name, "is not a setting; the nearest is %s.%s", kind, spell.Nearest(name, names))
		}
		if err := keys[i].assign(keys[i].in(c), table[name]); err != nil {
			return l.errorf(kind+"."+name, "%v", err)
		}
	}
	return nil
}

func (l Layer) setChecks(s *Settings, value any) error {
	s.Checks = nil
	for i, table := range asList(value) {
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
	if err := l.readTable("check", CheckKeys, value, &c); err != nil {
		return c, err
	}
	if len(c.Errorformat) > 0 {
		c.Reader = cmp.Or(c.Reader, "errorformat")
	}
	if _, err := errorformat.NewErrorformat(c.Errorformat); err != nil {
		return c, l.errorf("check.errorformat", "cannot be read: %v", err)
	}
	if c.Reader == "errorformat" && len(c.Errorformat) == 0 {
		return c, l.errorf("check.reader", "needs the patterns in check.errorformat")
	}
	if c.Report != "" && (c.Reader != "sarif" && c.Reader != "junit" || !filepath.IsLocal(filepath.Join(c.Cwd, c.Report)) || filepath.IsAbs(c.Report)) {
		return c, l.errorf("check.report", `must lie inside the project, and needs reader = "sarif" or "junit"`)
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
// A mistake in the file must not move the project's root; Load reports it.
func HasChecks(file string) bool {
	layer, err := fileLayer(file, true)
	s := Defaults()
	if err != nil || layer.apply(&s, "", layer.Values) != nil {
		return layer.lineOf("check") > 0
	}
	return len(s.Checks) > 0
}
