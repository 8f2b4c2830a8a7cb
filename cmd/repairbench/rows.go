package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A row is one measure of speed, on a made-up project.
type row struct {
	name, title string
	template    template
	measure     func(context.Context, template) (string, error)
}

func (o options) allRows() (all []row) {
	for _, r := range []row{
		{name: "slips", title: "300 independent slips", measure: o.manyErrors(misspeltUse)},
		{name: "sites", title: "One name misspelt at 300 sites", measure: o.manyErrors(misspeltHelper)},
		{name: "change", title: "One declaration renamed, with 300 uses", measure: o.renamedHelper},
		{name: "brace", title: "Own CPU for one lost brace", measure: o.lostBraceCPU},
		{name: "cancel", title: "Ctrl-C in a file of 50,000 lines", measure: o.interruptions},
	} {
		for _, t := range templates {
			all = append(all, row{r.name + "/" + t.language, r.title, t, r.measure})
		}
	}
	for _, check := range []time.Duration{500 * time.Millisecond, 1700 * time.Millisecond} {
		all = append(all, row{"action/" + check.String(), "Code action to edit", templates[0], o.codeActions(check)})
	}
	return all
}

// measureRows prints the chosen rows as they are measured. One that fails does not hold up the others.
func (o options) measureRows(ctx context.Context, w io.Writer) (failed error) {
	chosen := slices.DeleteFunc(o.allRows(), func(r row) bool { return !o.rows.MatchString(r.name) })
	scale := o.rows.MatchString("copy")
	if len(chosen) > 0 {
		_, _ = fmt.Fprint(w, "| Row | Measure | Result |\n|---|---|---|\n")
	} else if !scale {
		return fmt.Errorf("-rows: no row matches %s; see docs/benchmarks.md for their names", o.rows)
	}
	for _, r := range chosen {
		result, err := "", r.template.green(ctx, o)
		if err == nil {
			result, err = r.measure(ctx, r.template)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			result, failed = "not measured", errors.Join(failed, fmt.Errorf("%s: %w", r.name, err))
		}
		_, _ = fmt.Fprintf(w, "| %s | %s | %s |\n", r.name, r.title, result)
	}
	if scale {
		return errors.Join(failed, o.scale(ctx, w))
	}
	return failed
}

// A fixed is how one run of `fix` went.
type fixed struct {
	Outcome, Summary string
	CheckRuns        int

	restored  bool
	took, cpu time.Duration
}

func (f fixed) verdict() string {
	if f.restored {
		return "restored"
	}
	return "not restored (" + f.Outcome + ")"
}

// patience is how long `fix` may take to end after a Ctrl-C, before it is killed.
const patience = 10 * time.Second

// fixCommand prepares `fix` on a project. The end of ctx is its Ctrl-C.
func (o options) fixCommand(ctx context.Context, root string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, o.speed, "fix", "--json", "--no-model", "--stage", o.stage)
	cmd.Dir, cmd.WaitDelay = root, patience
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

// fix repairs a new project of some functions with a fault.
func (o options) fix(ctx context.Context, t template, functions int, f fault) (result fixed, err error) {
	root, err := t.project(o.scratch, t.text(functions, f))
	if err != nil {
		return result, err
	}
	return o.fixIn(ctx, t, root, t.text(functions, noFault))
}

func (o options) fixIn(ctx context.Context, t template, root, meant string) (result fixed, err error) {
	var progress bytes.Buffer
	cmd, began := o.fixCommand(ctx, root), time.Now()
	cmd.Stderr = &progress
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		return result, err
	}
	out, _ := io.ReadAll(pipe)
	// The process has ended. Until it is waited for, its own time can be read apart from that of its checks.
	result.cpu, _ = usage(cmd.Process.Pid)
	exit := cmd.Wait()
	result.took = time.Since(began)
	if json.Unmarshal(out, &result) != nil || result.Outcome == "error" || result.Outcome == "clean" {
		return result, errors.Join(exit, errors.New("fix ended with: "+cmp.Or(result.Summary, progress.String())))
	}
	now, err := os.ReadFile(filepath.Join(root, t.file))
	l := languageNamed(t.language)
	result.restored = l.essence(string(now)) == l.essence(meant)
	return result, err
}

func (o options) manyErrors(f fault) func(context.Context, template) (string, error) {
	return func(ctx context.Context, t template) (string, error) {
		result, err := o.fix(ctx, t, 300, f)
		return fmt.Sprintf("%s; %d checks, %.1f s", result.verdict(), result.CheckRuns, result.took.Seconds()), err
	}
}

// renamedHelper times `fix` beside the checks that it cannot do without, which run in a twin of the project.
func (o options) renamedHelper(ctx context.Context, t template) (string, error) {
	green := t.text(150, noFault)
	broken, meant := strings.Replace(green, "normalize", "fold", 1), strings.ReplaceAll(green, "normalize", "fold")
	// after returns a project that has been checked with each text in turn, and the time of all checks but the first.
	after := func(texts ...string) (root string, ms float64, err error) {
		root, err = t.project(o.scratch, green)
		for i := 0; i < len(texts) && err == nil; i++ {
			err = os.WriteFile(filepath.Join(root, t.file), []byte(texts[i]), 0o644)
			took, _ := timed(ctx, root, nil, o.speed, "check", "--stage", o.stage) // the broken text fails
			ms += took * float64(min(i, 1))
		}
		return root, ms, err
	}
	_, checks, twinErr := after(green, broken, meant)
	root, _, err := after(green)
	if err = errors.Join(twinErr, err, os.WriteFile(filepath.Join(root, t.file), []byte(broken), 0o644)); err != nil {
		return "", err
	}
	result, err := o.fixIn(ctx, t, root, meant)
	return fmt.Sprintf("%s; %d checks, %.1f s, %.2f times the checks", result.verdict(), result.CheckRuns,
		result.took.Seconds(), milliseconds(result.took)/checks), err
}

func (o options) lostBraceCPU(ctx context.Context, t template) (string, error) {
	var cpu [2]float64
	var cells []string
	for i, lines := range []int{1000, 10_000} {
		var last fixed
		for range o.each {
			functions := t.functionsIn(lines)
			result, err := o.fix(ctx, t, functions, inMiddle(functions, lostBrace))
			if err != nil {
				return "", err
			}
			// The clock ticks every 10 ms, so a mean says more than a median.
			cpu[i], last = cpu[i]+milliseconds(result.cpu)/float64(o.each), result
		}
		cells = append(cells, fmt.Sprintf("%.0f ms at %d lines, %s", cpu[i], lines, last.verdict()))
	}
	return fmt.Sprintf("%s; %.1f times", strings.Join(cells, "; "), cpu[1]/cpu[0]), nil
}

// interruptions presses Ctrl-C during the first check of a lost brace, and at moments after it.
func (o options) interruptions(ctx context.Context, t template) (string, error) {
	functions := t.functionsIn(50_000)
	broken := t.text(functions, inMiddle(functions, lostBrace))
	root, err := t.project(o.scratch, broken)
	if err != nil {
		return "", err
	}
	check, _ := timed(ctx, root, nil, o.speed, "check", "--stage", o.stage) // it fails, as it should
	var waits []float64
	for _, share := range []float64{0.5, 1.25, 2, 4} {
		if root, err = t.project(o.scratch, broken); err != nil {
			return "", err
		}
		moment := time.Now().Add(time.Duration(share * check * float64(time.Millisecond)))
		pressed, release := context.WithDeadline(ctx, moment)
		_ = o.fixCommand(pressed, root).Run() // only the time of its end matters
		release()
		if wait := time.Since(moment); wait >= patience {
			return fmt.Sprintf("ignored for %s", patience), nil
		} else if wait > 0 {
			waits = append(waits, milliseconds(wait))
		}
	}
	if len(waits) == 0 {
		return "", errors.New("fix ended before every Ctrl-C")
	}
	return fmt.Sprintf("%.0f ms, the slowest of %d", slices.Max(waits), len(waits)), nil
}
