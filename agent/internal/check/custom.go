package check

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"selfrepair/internal/config"
	"selfrepair/internal/problem"
)

// Custom makes a check of a command from the user's settings.
func Custom(c config.Check) Check {
	return Check{Name: c.Name, Stage: c.Stage, Command: c.Command, Dir: path.Clean(filepath.ToSlash(c.Cwd)), Run: runCustom}.Adjusted(c)
}

// Adjusted returns the check with the user's flags, variables and limits for it.
func (c Check) Adjusted(by config.Check) Check {
	flags, env := slices.Concat(c.Settings.Flags, by.Flags), map[string]string{}
	maps.Copy(env, c.Settings.Env)
	maps.Copy(env, by.Env)
	by.Flags, by.Env, by.EnvFile = flags, env, cmp.Or(by.EnvFile, c.Settings.EnvFile)
	c.Settings, c.Timeout = by, cmp.Or(time.Duration(by.TimeoutSeconds)*time.Second, c.Timeout)
	if by.When != "" {
		c.OnDemand = by.When == "asked"
	}
	return c
}

// Describe shows all that decides what the check's command does, since trust covers exactly that.
func (c Check) Describe() string {
	words := pairs(c.Settings.Env)
	if c.Settings.EnvFile != "" {
		words = append(words, "(with "+c.Settings.EnvFile+")")
	}
	if c.Settings.Cwd != "" {
		words = append(words, "(in "+c.Settings.Cwd+")")
	}
	return strings.Join(slices.Concat(words, []string{c.Command}, c.Settings.Flags), " ")
}

func pairs(env map[string]string) []string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		all = append(all, name+"="+env[name])
	}
	return all
}

func runCustom(ctx context.Context, s *Session) (Findings, error) {
	c := s.Check.Settings
	// Whatever is there afterwards, this run made.
	for _, artifact := range c.Artifacts {
		if err := s.Copy.Remove(path.Join(s.Check.Dir, filepath.ToSlash(artifact))); err != nil {
			return Findings{}, err
		}
	}
	found, err := readers[cmp.Or(c.Reader, "lines")](ctx, s, Cmd{Shell: c.Command})
	if err != nil || found.Failed {
		return found, err
	}
	found.Problems = nil
	for _, artifact := range c.Artifacts {
		if empty(s.Made(path.Join(s.Check.Dir, artifact))) {
			found.Failed = true
			found.Add(problem.Problem{Code: "artifact", Detail: found.Log,
				Message: fmt.Sprintf("%s exited with 0, but %s is missing or empty", c.Name, artifact)})
		}
	}
	return found, nil
}

// empty reports whether no file at or under root has any content.
func empty(root string) bool {
	nothing := true
	_ = filepath.WalkDir(root, func(file string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return nil
		}
		// A link has a size of its own, even one that leads nowhere.
		if info, err := os.Stat(file); err == nil && info.Size() > 0 {
			nothing = false
			return fs.SkipAll
		}
		return nil
	})
	return nothing
}
