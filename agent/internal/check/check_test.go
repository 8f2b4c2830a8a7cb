//go:build unix

package check

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/config"
	"selfrepair/internal/problem"
	"selfrepair/internal/testkit"
)

func pass(t *testing.T, scope Scope, checks ...Check) *problem.Report {
	t.Helper()
	root := testkit.Folder(t, map[string]string{"src/a.c": "int x;\n\tfoo(bar);\n", "vars": "A=file\nB=file\n", "old.out": "stale"})
	s := shadow.Open(t.TempDir(), root, shadow.Options{})
	snap, err := s.Snapshot(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	held, err := s.Checkout(t.Context(), snap.With(nil))
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	report, err := Pass(t.Context(), checks, Session{Tree: snap.With(nil), Copy: held, Scope: scope, Hidden: []string{"MY_KEY"}})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func command(stage problem.Stage, line string) Check {
	return Custom(config.Check{Name: string(stage), Stage: stage, Command: line})
}

func TestCustom(t *testing.T) {
	t.Setenv("MY_KEY", "visible")
	for name, c := range map[string]struct {
		config.Check
		want string
	}{
		"located":     {config.Check{Command: `printf '\033[31msrc/a.c:2:6: error: no bar\033[0m\r\n'; exit 1`}, "src/a.c:2:6-9  no bar"},
		"absolute":    {config.Check{Command: `echo "$PWD/a.c:2: bad" >&2; exit 1`, Cwd: "src"}, "src/a.c:2:2-11  bad"},
		"bare name":   {config.Check{Command: `echo 'a.c:1:5: bad'; echo 'a.c:1:5: bad'; exit 1`}, "src/a.c:1:5-6  bad"},
		"raw log":     {config.Check{Command: `echo 'at 10:20:30: fatal: no'; echo bye; exit 3`}, ":0:0-0 log  failed: at 10:20:30: fatal: no"},
		"passes":      {config.Check{Command: `echo 'src/a.c:1:1: warning: hm'`}, ""},
		"environment": {config.Check{Command: `read x; echo "$A $B [$MY_KEY]"; exit 1`, EnvFile: "vars", Env: map[string]string{"B": "table"}}, ":0:0-0 log  failed: file table []"},
		"old output":  {config.Check{Command: "true", Artifacts: []string{"old.out"}}, ":0:0-0 artifact  exited with 0, but old.out is missing or empty"},
		"new output":  {config.Check{Command: "echo x > old.out", Artifacts: []string{"old.out"}}, ""},
		"no folder":   {config.Check{Command: "true", Cwd: "web"}, ":0:0-0 environment the folder web does not exist; correct the check's cwd"},
		"endless":     {config.Check{Command: "cat /dev/zero"}, ":0:0-0 timeout  printed more than 256 MB and was stopped"},
	} {
		report, got := pass(t, Scope{}, Custom(c.Check)), ""
		for _, p := range report.Problems {
			got += fmt.Sprintf("%s:%d:%d-%d %s %s", p.Path, p.Line, p.Column, p.EndColumn, p.Code, p.Message)
		}
		if got != c.want || report.Green() != (c.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// A pipe ends only when every process that holds it has gone.
func TestNoProcessSurvives(t *testing.T) {
	for name, rest := range map[string]string{"stopped": "wait", "finished": "exit 0"} {
		t.Run(name, func(t *testing.T) {
			pipe := filepath.Join(t.TempDir(), "pipe")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			ended := make(chan error, 1)
			go func() {
				f, err := os.Open(pipe)
				if err == nil {
					_, err = io.ReadAll(f)
					_ = f.Close()
				}
				ended <- err
			}()
			pass(t, Scope{}, Check{Run: func(ctx context.Context, s *Session) (Findings, error) {
				ctx, stop := context.WithCancel(ctx)
				defer stop()
				_, err := s.Exec(ctx, Cmd{
					Shell: `exec 3>"$PIPE"; (trap '' TERM HUP; sleep 600 & wait) >/dev/null 2>&1 & echo ` + name + "; " + rest,
					Env:   []string{"PIPE=" + pipe},
					Lines: func(line string) {
						if line == "stopped" {
							stop()
						}
					}})
				return Findings{}, err
			}})
			select {
			case err := <-ended:
				if err != nil {
					t.Error(err)
				}
			case <-time.After(time.Minute):
				t.Error("a grandchild is still running")
			}
		})
	}
}

func TestTimeout(t *testing.T) {
	c := command(problem.Build, "sleep 600 & wait")
	c.Timeout = 50 * time.Millisecond
	if got := pass(t, Scope{}, c).Problems; len(got) != 1 || got[0].Code != CodeTimeout {
		t.Errorf("got %v", got)
	}
}

func TestStages(t *testing.T) {
	for name, c := range map[string]struct {
		scope       Scope
		build, lint string
		want        []problem.Status
	}{
		"a failed build hides the rest": {Scope{}, "false", "true", []problem.Status{problem.Failed, problem.NotRun, problem.NotRun}},
		"a failed lint does not":        {Scope{}, "true", "false", []problem.Status{problem.Passed, problem.Failed, problem.Passed}},
		"no further than lint":          {Scope{Stage: problem.Lint}, "true", "true", []problem.Status{problem.Passed, problem.Passed, problem.NotRun}},
	} {
		var got []problem.Status
		for _, result := range pass(t, c.scope, command(problem.Test, "true"), command(problem.Lint, c.lint), command(problem.Build, c.build)).Checks {
			got = append(got, result.Status)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestLogKeepsWhatMatters(t *testing.T) {
	var log Log
	for i := range 40_000 {
		if log.Add(fmt.Sprint("all is well at step ", i)); i == 20_000 {
			log.Add("error: in the middle")
		}
	}
	got := log.String()
	if len(got) > 4*logHalf || !strings.Contains(got, "step 0\n") || !strings.Contains(got, "in the middle") || !strings.HasSuffix(got, "step 39999\n") {
		t.Errorf("the log has %d bytes, or lost its start, its error or its end", len(got))
	}
}
