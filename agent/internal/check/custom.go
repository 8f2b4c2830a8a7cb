package check

import (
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

	"github.com/joho/godotenv"

	"selfrepair/internal/config"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// Custom makes a check of a command from the user's settings.
func Custom(c config.Check) Check {
	return Check{
		Name: c.Name, Stage: c.Stage, Command: describe(c), Dir: path.Clean(filepath.ToSlash(c.Cwd)),
		Asked: c.When == "asked", Timeout: time.Duration(c.TimeoutSeconds) * time.Second,
		Run: func(ctx context.Context, s *Session) (Findings, error) { return runCustom(ctx, s, c) },
	}
}

// describe shows all that decides what a command does, since trust covers exactly that.
func describe(c config.Check) string {
	words := pairs(c.Env)
	if c.EnvFile != "" {
		words = append(words, "(with "+c.EnvFile+")")
	}
	if c.Cwd != "" {
		words = append(words, "(in "+c.Cwd+")")
	}
	return strings.Join(append(words, c.Command), " ")
}

func pairs(env map[string]string) []string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		all = append(all, name+"="+env[name])
	}
	return all
}

func runCustom(ctx context.Context, s *Session, c config.Check) (Findings, error) {
	var env []string
	if c.EnvFile != "" {
		vars, err := readEnvFile(s, c.EnvFile)
		if err != nil {
			return Findings{}, err
		}
		env = pairs(vars)
	}
	// Whatever is there afterwards, this run made.
	for _, artifact := range c.Artifacts {
		if err := s.Copy.Remove(path.Join(s.Check.Dir, filepath.ToSlash(artifact))); err != nil {
			return Findings{}, err
		}
	}
	reader := LineReader{Session: s}
	exit, err := s.Exec(ctx, Cmd{Shell: c.Command, Env: append(env, pairs(c.Env)...), Lines: reader.Read})
	found := Findings{Failed: exit.Code != 0, Problems: reader.Problems, Log: exit.Log}
	if err != nil || found.Failed {
		return found, err
	}
	found.Problems = nil
	for _, artifact := range c.Artifacts {
		if empty(filepath.Join(s.Copy.Dir, s.Check.Dir, artifact)) {
			found.Failed = true
			found.Add(problem.Problem{Code: "artifact", Detail: exit.Log,
				Message: fmt.Sprintf("%s exited with 0, but %s is missing or empty", c.Name, artifact)})
		}
	}
	return found, nil
}

func readEnvFile(s *Session, name string) (map[string]string, error) {
	data, err := os.ReadFile(filepath.Join(s.Tree.Root(), name))
	if err != nil {
		return nil, &EnvironmentError{fmt.Sprintf("cannot read the env_file of %s: %v", s.Check.Name, err)}
	}
	vars, err := godotenv.Unmarshal(strings.TrimPrefix(string(data), lines.BOM))
	if err != nil {
		// The parser's own message quotes the file, which holds secrets.
		return nil, &EnvironmentError{name + " is not a dotenv file; write each line as NAME=value"}
	}
	return vars, nil
}

// empty reports whether no file at or under root has any content.
func empty(root string) bool {
	nothing := true
	_ = filepath.WalkDir(root, func(_ string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return nil
		}
		if info, err := e.Info(); err == nil && info.Size() > 0 {
			nothing = false
			return fs.SkipAll
		}
		return nil
	})
	return nothing
}
