package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"selfrepair/internal/patch"
	"selfrepair/internal/testkit"
)

// oneCheck is what a Go repair must pass up to the lint stage, as a person would run it.
var oneCheck = "go build -o " + os.DevNull + " ./... && go vet ./..."

// timings are samples: milliseconds, multiples of one check, or bytes.
type timings struct {
	check, action, prepared, replies, cli []float64
	withModel, aider                      []float64
	request, aiderRequest                 []float64
	idle                                  []string
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func timed(ctx context.Context, dir string, env []string, args ...string) (float64, error) {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	began := time.Now()
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", args[0], err, out)
	}
	return milliseconds(time.Since(began)), err
}

// A timedSlip is one slip, and what one check takes after an edit to its file.
type timedSlip struct {
	file, broken string
	check        float64
}

// edit writes a text with a comment that no build cache has seen, and returns it.
func (s *subject) edit(file, text string) (string, error) {
	text += fmt.Sprintf("\n// %d\n", time.Now().UnixNano())
	return text, s.set(tree{file: text})
}

// timeCheck returns what one check takes after an edit to a file that leaves it green.
func (s *subject) timeCheck(ctx context.Context, file string) (float64, error) {
	if _, err := s.edit(file, s.original[file]); err != nil {
		return 0, err
	}
	return timed(ctx, s.root, nil, "sh", "-c", oneCheck)
}

// time measures each way of asking for a repair against one check, on the same slips.
func (o options) time(ctx context.Context, s *subject, t *timings) error {
	if s.name != "go" {
		return errors.New("-speed takes Go projects")
	}
	if _, err := timed(ctx, s.root, nil, "sh", "-c", oneCheck+" && "+o.speed+" check --stage lint"); err != nil {
		return err
	}
	m := newMaker(s.language, s.original, o.seed)
	var slips []timedSlip
	for _, k := range slices.Repeat(singleKinds, o.each) {
		for file, broken := range m.next(k).broken {
			slip := timedSlip{file: file, broken: broken}
			var err error
			slip.check, err = s.timeCheck(ctx, file)
			if _, editErr := s.edit(file, broken); err != nil || editErr != nil {
				return errors.Join(err, editErr)
			}
			// Only slips that a rule repairs are timed.
			if took, err := timed(ctx, s.root, nil, o.speed, "fix", "--stage", "lint"); err == nil && s.changed(file, broken) {
				t.check, t.cli, slips = append(t.check, slip.check), append(t.cli, took/slip.check), append(slips, slip)
			}
		}
	}
	return errors.Join(o.timeEditor(ctx, s, slips, "off", t), o.timeEditor(ctx, s, slips, "suggest", t), o.timeModel(ctx, s, slips, t))
}

func (s *subject) changed(file, from string) bool {
	now, _ := os.ReadFile(filepath.Join(s.root, file))
	return !strings.HasPrefix(string(now), from)
}

func (o options) timeEditor(ctx context.Context, s *subject, slips []timedSlip, onSave string, t *timings) error {
	if err := s.set(nil); err != nil {
		return err
	}
	e, err := startEditor(ctx, o.speed, s.root, onSave)
	if err != nil {
		return err
	}
	defer e.close()
	for _, slip := range slips {
		text, err := s.edit(slip.file, slip.broken)
		if err != nil {
			return err
		}
		state, err := e.saved(ctx, slip.file, text)
		if err != nil {
			return err
		}
		switch took, err := e.repair(ctx, slip.file, e.firstAction, &t.replies); {
		case err != nil:
			return err
		case took > 0 && onSave == "off":
			t.action = append(t.action, milliseconds(took)/slip.check)
		case took > 0 && state.Prepared != "":
			t.prepared = append(t.prepared, milliseconds(took))
		}
	}
	if onSave == "suggest" {
		t.idle = append(t.idle, e.idle())
	}
	return nil
}

// timeModel gives selfrepair and Aider the same model, which answers at once with the right edit.
func (o options) timeModel(ctx context.Context, s *subject, slips []timedSlip, t *timings) error {
	metadata := filepath.Join(o.scratch, "aider.json") // without it, Aider looks the model up online
	if err := os.WriteFile(metadata, []byte(`{"openai/scripted": {"max_input_tokens": 200000, "max_output_tokens": 4096, "litellm_provider": "openai", "mode": "chat"}}`), 0o644); err != nil {
		return err
	}
	measure := func(slip timedSlip, times, sizes *[]float64, args func(url string) []string) error {
		hunk := patch.Change{Before: slip.broken, After: s.original[slip.file]}.Hunks()[0]
		from := strings.LastIndexByte(slip.broken[:hunk.Start-1], '\n') + 1
		model := testkit.StartModel(testkit.Edit(slip.file, slip.broken[from:hunk.End-1], strings.TrimSuffix(slip.broken[from:hunk.Start]+hunk.New, "\n")))
		defer model.Close()
		if _, err := s.edit(slip.file, slip.broken); err != nil {
			return err
		}
		env := []string{"SELFREPAIR_MODEL=scripted", "SELFREPAIR_BASE_URL=" + model.URL, "LITELLM_LOCAL_MODEL_COST_MAP=True"}
		if took, err := timed(ctx, s.root, env, args(model.URL)...); err == nil && s.changed(slip.file, slip.broken) {
			*times, *sizes = append(*times, took/slip.check), append(*sizes, float64(len(model.Requests()[0].Body)))
		} else {
			fmt.Fprintf(os.Stderr, "not timed: %s did not repair %s (%v)\n", args("")[0], slip.file, err)
		}
		return nil
	}
	_, hasAider := find(s.root, "aider")
	for _, slip := range slips[:min(len(slips), 5)] {
		err := measure(slip, &t.withModel, &t.request, func(string) []string { return []string{o.speed, "fix", "--stage", "lint", "--no-rules"} })
		if err == nil && hasAider && o.peers {
			err = measure(slip, &t.aider, &t.aiderRequest, func(url string) []string {
				return []string{"aider", "--model", "openai/scripted", "--openai-api-base", url + "/v1", "--openai-api-key", "none", "--model-metadata-file", metadata,
					"--edit-format", "diff", "--message", "/test", "--auto-test", "--test-cmd", oneCheck, "--yes-always", "--no-git", "--no-auto-lint", "--no-pretty",
					"--no-analytics", "--no-check-update", "--no-show-release-notes", "--no-show-model-warnings", "--no-detect-urls", slip.file}
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func percentile(samples []float64, p int) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return sorted[(len(sorted)*p+99)/100-1]
}

func (t timings) print(w io.Writer) {
	_, _ = fmt.Fprint(w, "| Measure | Median | 95th | 99th | Samples |\n|---|---|---|---|---|\n")
	for _, row := range []struct {
		title, format string
		samples       []float64
	}{
		{"One check", "%.0f ms", t.check},
		{"Code action to edit, by a rule", "%.2f checks", t.action},
		{"The same, prepared by a save", "%.0f ms", t.prepared},
		{"`fix`, by a rule", "%.2f checks", t.cli},
		{"`fix`, by an instant model", "%.2f checks", t.withModel},
		{"Aider, by the same model", "%.2f checks", t.aider},
		{"selfrepair's first request", "%.0f bytes", t.request},
		{"Aider's first request", "%.0f bytes", t.aiderRequest},
		{"`codeAction` reply during a repair", "%.1f ms", t.replies},
	} {
		if f := row.format; len(row.samples) > 0 {
			_, _ = fmt.Fprintf(w, "| %s | "+f+" | "+f+" | "+f+" | %d |\n", row.title, percentile(row.samples, 50), percentile(row.samples, 95), percentile(row.samples, 99), len(row.samples))
		}
	}
	_, _ = fmt.Fprintf(w, "\nIdle after those repairs: %s\n", strings.Join(t.idle, "; "))
}
