package c

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/config"
)

// An entry is one command of compile_commands.json.
type entry struct {
	Directory, File, Command string
	Arguments                []string
}

// runDatabase compiles each file of the project that the database lists, unless nothing that it read has changed.
func runDatabase(ctx context.Context, s *check.Session) (check.Findings, error) {
	// The file is often ignored, or a link into a build folder, so the copy may lack it.
	root := filepath.Join(s.Tree.Root(), s.Check.Dir)
	name, text := first(root, databases...)
	var entries []entry
	if err := json.Unmarshal([]byte(text), &entries); err != nil {
		return check.Findings{}, &check.EnvironmentError{Message: fmt.Sprintf("compile_commands.json cannot be read (%v); generate it again", err)}
	}
	c, all, listed := compiler{session: s}, check.Exit{}, false
	for _, e := range entries {
		e.Directory = config.Canonical(toolchain.Absolute(filepath.Dir(filepath.Join(root, name)), e.Directory))
		if _, own := s.Resolve(config.Canonical(toolchain.Absolute(e.Directory, e.File))); !own {
			continue
		}
		var err error
		if e.Arguments == nil {
			e.Arguments, err = splitCommand(e.Command)
		}
		if err != nil {
			return check.Findings{}, &check.EnvironmentError{Message: fmt.Sprintf(
				"the command for %s in compile_commands.json cannot be read (%v); generate it again", e.File, err)}
		}
		if len(e.Arguments) == 0 {
			continue
		}
		listed = true
		exit, err := c.compileEntry(ctx, e)
		if err != nil || ctx.Err() != nil {
			return check.Findings{}, err
		}
		if exit.Code != 0 {
			all = exit
		}
	}
	if !listed {
		return check.Findings{}, &check.EnvironmentError{Message: "compile_commands.json lists no file of this project; generate it again in this folder"}
	}
	return c.findings(all), nil
}

func (c *compiler) compileEntry(ctx context.Context, e entry) (check.Exit, error) {
	s := c.session
	dir := s.Check.Dir
	if rel, err := filepath.Rel(s.Tree.Root(), e.Directory); err == nil && filepath.IsLocal(rel) && s.Tree.Has(filepath.ToSlash(rel)) {
		dir = filepath.ToSlash(rel)
	}
	args := append(e.rewritten(func(path string) string { return inCopy(s, path) }), s.Check.Settings.Flags...)
	output := filepath.Join(s.Scratch("database"), digest(fmt.Append(nil, args, dir, s.Check.Settings.Env)))
	if upToDate(s, output) {
		return check.Exit{}, nil
	}
	c.dirs = []string{s.Path(dir)}
	_ = os.Remove(output + ".passed")
	exit, err := c.exec(ctx, check.Cmd{Dir: dir, Args: append(args, "-c", "-o", output+".o", "-MD", "-MF", output+".d")})
	_ = os.Remove(output + ".o")
	if err == nil && exit.Code == 0 {
		_ = os.Rename(output+".d", output+".passed") // without it the file is only compiled again
	}
	return exit, err
}

// A compiler lists its inputs as a rule for make, in which quotes and brackets mean nothing.
var (
	prerequisite = regexp.MustCompile(`(?:\\ |\S)+`)
	unescape     = strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
)

// upToDate reports whether a command has passed since the last change to any file that it read.
func upToDate(s *check.Session, output string) bool {
	passed, err := os.Lstat(output + ".passed")
	rule, _ := check.ReadReport(output + ".passed")
	_, inputs, ok := strings.Cut(strings.ReplaceAll(rule, "\\\n", " "), ": ")
	return err == nil && ok && !slices.ContainsFunc(prerequisite.FindAllString(inputs, -1), func(file string) bool {
		file = unescape.Replace(file)
		// The compiler named its inputs as commands see them.
		if rel, err := filepath.Rel(s.Path("."), file); err == nil && filepath.IsLocal(rel) {
			file = s.Made(rel)
		} else {
			file = s.ToUserPaths(file)
		}
		info, err := os.Stat(file)
		return err != nil || !filepath.IsAbs(file) || !info.ModTime().Before(passed.ModTime())
	})
}

// inCopy returns where a command finds a path of the user's. What the copy
// lacks, such as the headers in a build folder, is read from the original.
func inCopy(s *check.Session, path string) string {
	rel, err := filepath.Rel(s.Tree.Root(), config.Canonical(path))
	switch {
	case err != nil || !filepath.IsLocal(rel):
		return path
	case rel == "." || s.Tree.Has(filepath.ToSlash(rel)):
		return s.Path(rel)
	case s.Sandbox != nil:
		return s.Copy.OriginalOf(filepath.Join(s.Tree.Root(), rel))
	}
	return path
}

var (
	// outputOption takes the next argument, and outputFlag stands alone.
	outputOption = regexp.MustCompile(`^(-o|--output|-M[FTQJ]|--?serialize-diagnostics|-dumpdir|-dumpbase|-aux-info|-index-store-path)$`)
	outputFlag   = regexp.MustCompile(`^(-c|-M+[DPG]?|-M[FTQJ].+|-o.+|--output=.*|-Wp,-M.*|--?save-temps.*|` +
		`-fdump-.*|-fmax-errors=.*|-Wfatal-errors|-ftime-trace.*|-fdiagnostics-(format|color).*|` +
		`-fopt-info.*|-fmodule-output.*|-fdeps-.*|-foptimization-record-file.*)$`)
	pathOption = regexp.MustCompile(`^(-I|-isystem|-iquote|-idirafter|-include-pch|-include|-imacros|--sysroot=|@)(.*)$`)
)

// rewritten returns the command without its outputs, and with each input's path made absolute and moved.
func (e entry) rewritten(move func(string) string) []string {
	args := []string{e.Arguments[0]}
	if strings.ContainsRune(args[0], '/') {
		args[0] = toolchain.Absolute(e.Directory, args[0])
	}
	for i := 1; i < len(e.Arguments); i++ {
		arg := e.Arguments[i]
		switch m := pathOption.FindStringSubmatch(arg); {
		case outputOption.MatchString(arg):
			i++
		case outputFlag.MatchString(arg), arg == "--":
		case m != nil && m[2] != "":
			args = append(args, m[1]+move(toolchain.Absolute(e.Directory, m[2])))
		case m != nil && i+1 < len(e.Arguments):
			i++
			name := e.Arguments[i]
			// A forced header that is not in the folder is looked for along the include path.
			if _, err := os.Stat(toolchain.Absolute(e.Directory, name)); err == nil || arg != "-include" {
				name = move(toolchain.Absolute(e.Directory, name))
			}
			args = append(args, arg, name)
		case toolchain.Absolute(e.Directory, arg) == toolchain.Absolute(e.Directory, e.File) ||
			isSource(arg) && arg[0] != '-':
			args = append(args, move(toolchain.Absolute(e.Directory, arg)))
		default:
			args = append(args, arg)
		}
	}
	return args
}

// splitCommand cuts a line into words as a shell does. Variables stay as they are: the format has no expansion.
func splitCommand(line string) ([]string, error) {
	return shell.Fields(line, func(name string) string {
		if name == "IFS" {
			return ""
		}
		return "$" + name
	})
}
