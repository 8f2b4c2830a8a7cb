package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/reviewdog/errorformat"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// MaxReport is the most of a tool's structured output that is read.
const MaxReport = 64 << 20

// readers run a command and read its output, by the name of a check's `reader`.
var readers = map[string]func(context.Context, *Session, Cmd) (Findings, error){
	"lines":       ReadLines,
	"errorformat": readErrorformat,
	"sarif":       reportReader(ReadSARIF),
	"junit":       reportReader(ReadJUnit),
}

// ReadLines runs a command whose problems are lines of "file:line:col: message", snippets of source or tracebacks.
func ReadLines(ctx context.Context, s *Session, cmd Cmd) (Findings, error) {
	located, snippets, tracebacks := LineReader{Session: s}, snippetReader{session: s}, tracebackReader{session: s}
	exit, err := s.Exec(ctx, cmd.Also(func(line string) {
		if snippets.read(line) || tracebacks.read(line) {
			line = ""
		}
		located.Read(line)
	}))
	snippets.flush()
	found := exit.Findings()
	for _, p := range slices.Concat(located.Problems, snippets.found.Problems, tracebacks.found.Problems) {
		found.Add(p)
	}
	return found, err
}

// Capture runs a command and returns its standard output, up to a bound, apart from the log.
func (s *Session) Capture(ctx context.Context, cmd Cmd) (string, Exit, error) {
	var out strings.Builder
	cmd.Stdout = collect(&out)
	exit, err := s.Exec(ctx, cmd)
	exit.Cut = exit.Cut || out.Len() >= MaxReport
	return out.String(), exit, err
}

func collect(out *strings.Builder) func(string) {
	return func(line string) {
		if out.Len() < MaxReport {
			out.WriteString(line + "\n")
		}
	}
}

// ReadReport returns a file that a command wrote, up to a bound.
func ReadReport(file string) (string, error) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("there is no report %s", filepath.Base(file))
	}
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, MaxReport))
	return string(data), err
}

// RemoveReports deletes the files of the project that match a pattern, so that
// any found afterwards are this run's. It returns a function that lists those.
func (s *Session) RemoveReports(pattern string) (made func() []string) {
	list := func() []string {
		names, _ := fs.Glob(os.DirFS(s.Copy.Dir), path.Join(s.Check.Dir, filepath.ToSlash(pattern)))
		return names
	}
	for _, name := range list() {
		_ = s.Copy.Remove(name) // what cannot be removed, the command cannot write either
	}
	return func() (paths []string) {
		for _, name := range list() {
			paths = append(paths, s.Made(name))
		}
		return paths
	}
}

// reportReader makes a reader of a report, from the check's `report` files or from standard output.
func reportReader(read func(*Session, string, *Findings) error) func(context.Context, *Session, Cmd) (Findings, error) {
	return func(ctx context.Context, s *Session, cmd Cmd) (Findings, error) {
		var out strings.Builder
		made := func() []string { return nil }
		if pattern := s.Check.Settings.Report; pattern != "" {
			made = s.RemoveReports(pattern)
		} else {
			cmd.Stdout = collect(&out)
		}
		found, err := ReadLines(ctx, s, cmd)
		if err != nil {
			return found, err
		}
		// The lines of the log stand in only where the report names nothing, as after a crash.
		logged := found.Problems
		found.Problems = nil
		unread := errors.New("it wrote no report")
		if out.Len() > 0 {
			unread = read(s, out.String(), &found)
		}
		for _, file := range made() {
			var text string
			if text, unread = ReadReport(file); unread == nil {
				unread = read(s, text, &found)
			}
			if unread != nil {
				break
			}
		}
		if unread != nil && !found.Failed {
			return found, &EnvironmentError{fmt.Sprintf("%s passed, but %v; correct its reader or report setting", s.Check.Name, unread)}
		}
		if len(found.Problems) == 0 {
			found.Problems, found.Log = logged, found.Log+lines.Clip(s.ToUserPaths(out.String()), logHalf)
		}
		return found, nil
	}
}

func readErrorformat(ctx context.Context, s *Session, cmd Cmd) (Findings, error) {
	var out strings.Builder
	cmd.Lines = collect(&out)
	exit, err := s.Exec(ctx, cmd)
	found := exit.Findings()
	found.Cut = found.Cut || out.Len() >= MaxReport
	format, _ := errorformat.NewErrorformat(s.Check.Settings.Errorformat) // the settings were checked
	for scanner := format.NewScanner(strings.NewReader(out.String())); scanner.Scan(); {
		e := scanner.Entry()
		file, ok := s.Find(e.Filename)
		if kind := strings.ToLower(string(e.Type)); !e.Valid || !ok || kind == "i" || kind == "n" {
			continue
		}
		p := problem.Problem{Path: file, Message: s.ToUserPaths(strings.TrimSpace(e.Text))}
		if e.Type == 'w' || e.Type == 'W' {
			p.Severity = problem.Warning
		}
		if e.Nr > 0 {
			p.Code = strconv.Itoa(e.Nr)
		}
		unit := lines.Bytes
		if e.Vcol {
			unit = lines.TabStops
		}
		p.SetSpan(s.Text(file), unit, e.Lnum, e.Col, e.EndLnum, e.EndCol)
		found.Add(p)
	}
	return found, err
}
