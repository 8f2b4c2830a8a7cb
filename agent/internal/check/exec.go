package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/joho/godotenv"

	"selfrepair/agent/internal/sandbox"
	"selfrepair/internal/lines"
	"selfrepair/internal/safefile"
)

// A Cmd is one process to run in the shadow, in the check's folder.
type Cmd struct {
	// Args are the program and its arguments. No shell sees them.
	Args []string
	// Shell is a user's command line, used instead of Args.
	Shell string
	// Dir is another folder of the project to run in, with "/".
	Dir string
	// Env adds NAME=value pairs, which the user's settings for the check override.
	Env []string
	// Stdin is all that it can read.
	Stdin string
	// Stdout, when set, takes each line of standard output, which then stays out of the log.
	Stdout func(line string)
	// Lines, when set, sees each line that goes into the log.
	Lines func(line string)
	// Probe is set for a command that only asks whether a tool is there.
	Probe bool
}

// Also returns the command with one more reader of its Lines.
func (c Cmd) Also(read func(line string)) Cmd {
	first := c.Lines
	c.Lines = func(line string) {
		if first != nil {
			first(line)
		}
		read(line)
	}
	return c
}

// An Exit is how a command ended.
type Exit struct {
	Code int
	// Log is the start and the end of the output, with the user's paths and no terminal escapes.
	Log string
	// Cut is set when the tool said that it had not listed all of its errors, or they were too much to read.
	Cut bool
}

// Findings returns what an exit says before any problem is read.
func (e Exit) Findings() Findings { return Findings{Failed: e.Code != 0, Cut: e.Cut, Log: e.Log} }

// Exec runs a command with no terminal until it ends, ctx ends or
// it has printed too much. Nothing that it started is left running.
func (s *Session) Exec(ctx context.Context, c Cmd) (Exit, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var log Log
	var cut bool
	out := output{overflow: stop}
	toLog := func(line string) {
		line = lines.Plain(line)
		log.Add(line)
		cut = cut || Truncates(line)
		if c.Lines != nil {
			c.Lines(line)
		}
	}
	stderr := out.stream(toLog)
	stdout := stderr
	if c.Stdout != nil {
		stdout = out.stream(c.Stdout)
	}
	code, err := s.run(ctx, c, stdout, stderr)
	stdout.flush()
	stderr.flush()
	if out.total > maxOutput {
		s.stopped = fmt.Sprintf("printed more than %d MB and was stopped", maxOutput>>20)
	}
	exit := Exit{Code: code, Log: s.ToUserPaths(log.String()), Cut: cut}
	if code != 0 {
		s.Copy.Complained(exit.Log)
	}
	// That is how a shell says that it found no such command.
	if c.Shell != "" && code == 127 && err == nil {
		return exit, &NotInstalled{lines.Clip(lastLine(exit.Log), 300) + "; install that tool, or start your editor with it on PATH"}
	}
	if complaint, ok := strings.CutPrefix(exit.Log, "bwrap: "); ok && s.Sandbox != nil && exit.Code == 1 {
		return exit, &EnvironmentError{fmt.Sprintf(`the sandbox could not start the check (%s); mend that, or set repair.sandbox = "off"`, lines.First(complaint))}
	}
	return exit, err
}

// run returns the command's exit status, or -1 if it has none.
func (s *Session) run(ctx context.Context, c Cmd, stdout, stderr io.Writer) (int, error) {
	if s.StandIn != nil {
		return s.StandIn(ctx, c, stdout, stderr), nil
	}
	cmd, err := s.command(ctx, c)
	if err != nil {
		return -1, err
	}
	if s.Probing && !c.Probe {
		return -1, errProbing
	}
	if s.Sandbox != nil && slices.ContainsFunc(s.Sandbox.Mounts, func(m sandbox.Mount) bool { return m.Work != "" }) {
		s.Copy.Mounted.Lock()
		defer s.Copy.Mounted.Unlock()
	}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	// A child that outlives the command may hold the pipes open.
	cmd.WaitDelay = time.Second
	if err = runGroup(cmd, s.start, s.Scope.Background); cmd.ProcessState == nil && ctx.Err() == nil {
		return -1, &EnvironmentError{fmt.Sprintf("cannot start %s: %s", cmd.Args[0], s.ToUserPaths(err.Error()))}
	}
	return cmd.ProcessState.ExitCode(), nil
}

func (s *Session) command(ctx context.Context, c Cmd) (*exec.Cmd, error) {
	dir := cmp.Or(c.Dir, s.Check.Dir)
	if _, err := os.Stat(s.Made(dir)); errors.Is(err, fs.ErrNotExist) {
		return nil, &EnvironmentError{fmt.Sprintf("the folder %s does not exist; correct the check's cwd", dir)}
	}
	own, err := s.variables()
	if err != nil {
		return nil, err
	}
	var cmd *exec.Cmd
	if c.Shell != "" {
		cmd = shell(ctx, s.Copy.ToCopyCommand(c.Shell))
	} else if cmd = exec.CommandContext(ctx, c.Args[0], c.Args[1:]...); cmd.Err != nil {
		return nil, &NotInstalled{fmt.Sprintf("%s was not found; install it, or start your editor with it on PATH", c.Args[0])}
	}
	cmd.Dir = s.Path(dir)
	inherited := inEnglish(slices.DeleteFunc(cmd.Environ(), namesRepository))
	cmd.Env = slices.DeleteFunc(slices.Concat(inherited, []string{"NO_COLOR=1"}, s.Env, c.Env, own), s.holdsKey)
	s.leadIntoCopy(cmd)
	if s.Sandbox != nil {
		isolate(cmd, *s.Sandbox)
	}
	return cmd, nil
}

// leadIntoCopy makes the user's own paths in a command's variables name the copy. So does the
// path of a program, unless the copy leaves that out.
func (s *Session) leadIntoCopy(cmd *exec.Cmd) {
	program := func(path string) string {
		if copied := s.Copy.ToCopyPaths(path); copied != path {
			if _, err := os.Stat(copied); err == nil || s.Copy.Missed() {
				return copied
			}
		}
		return path
	}
	// Python finds its virtualenv by the name that it was started under.
	if copied := program(cmd.Path); copied != cmd.Path {
		cmd.Path, cmd.Args[0] = copied, copied
	}
	for i, pair := range cmd.Env {
		switch name, value, _ := strings.Cut(pair, "="); {
		case strings.EqualFold(name, "PATH"):
			search := filepath.SplitList(value)
			for j, dir := range search {
				search[j] = program(dir)
			}
			cmd.Env[i] = name + "=" + strings.Join(search, string(os.PathListSeparator))
		case name != OriginalVariable:
			if copied := s.Copy.ToCopyPaths(value); copied != value && (s.IsCache == nil || !s.IsCache(value)) {
				cmd.Env[i] = name + "=" + copied
			}
		}
	}
}

// OriginalVariable is the one variable in which a path of the user's stays as it is.
const OriginalVariable = "SELFREPAIR_ORIGINAL"

// namesRepository reports whether a variable would lead git from the copy to the
// user's repository. Git sets these for its hooks.
func namesRepository(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
}

// minKey is the length below which a key is a placeholder, such as "ollama", that other values hold by chance.
const minKey = 16

// holdsKey reports whether a variable is a hidden one, or has its value under another name.
func (s *Session) holdsKey(pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	return slices.ContainsFunc(s.Hidden, func(hidden string) bool {
		key := strings.TrimSpace(os.Getenv(hidden))
		return hidden != "" && strings.EqualFold(hidden, name) || len(key) >= minKey && strings.Contains(value, key)
	})
}

// variables returns those that the user's settings give the check.
func (s *Session) variables() ([]string, error) {
	settings := s.Check.Settings
	if settings.EnvFile == "" {
		return pairs(settings.Env), nil
	}
	data, err := safefile.Read(filepath.Join(s.Tree.Root(), settings.EnvFile))
	if err != nil {
		return nil, &EnvironmentError{fmt.Sprintf("cannot read the env_file of %s: %v", s.Check.Name, err)}
	}
	vars, err := godotenv.Unmarshal(strings.TrimPrefix(string(data), lines.BOM))
	if err != nil {
		// The parser's own message quotes the file, which holds secrets.
		return nil, &EnvironmentError{settings.EnvFile + " is not a dotenv file; write each line as NAME=value"}
	}
	return append(pairs(vars), pairs(settings.Env)...), nil
}
