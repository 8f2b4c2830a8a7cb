package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// scale times the copy on made-up projects whose check does nothing.
func (o options) scale(ctx context.Context, w io.Writer) error {
	_, _ = fmt.Fprint(w, "\n| Files | First copy | Full scan, in a new process | Sync after one save | Idle server |"+
		" On hints: first error | On hints: verdict |\n|---|---|---|---|---|---|---|\n")
	for _, n := range []int{o.files / 10, o.files} {
		root := filepath.Join(o.scratch, fmt.Sprintf("made-up-%d-%d", n, time.Now().Unix()))
		err := makeUp(root, n)
		var first, full float64
		if err == nil {
			first, err = timed(ctx, root, nil, o.speed, "check")
		}
		if err == nil {
			full, err = timed(ctx, root, nil, o.speed, "check")
		}
		e, err2 := startEditor(ctx, o.speed, root, "suggest")
		if err != nil || err2 != nil {
			return errors.Join(err, err2)
		}
		var syncs []float64
		for i := range 5 {
			took, err := e.timeCheck(ctx, "d0/f0.txt", fmt.Sprint(i))
			if err != nil {
				return err
			}
			syncs = append(syncs, took)
		}
		idle := e.idle()
		e.close()
		hinted, err := o.onHints(ctx, root)
		if err = errors.Join(err, os.RemoveAll(root)); err != nil {
			return err
		}
		_, _ = fmt.Fprintf(w, "| %d | %.0f ms | %.0f ms | %.0f ms | %s | %s |\n",
			n, first, full, percentile(syncs, 50), idle, hinted)
	}
	return nil
}

// onHints returns two cells for a server that has no follower, as on macOS and Windows: the
// time from the start of a failing check to its first error on show, and to its end.
func (o options) onHints(ctx context.Context, root string) (string, error) {
	failing := []byte("[[check]]\ncommand = 'echo d0/f0.txt:1:1: wrong; exit 1'\n")
	if err := os.WriteFile(filepath.Join(root, ".selfrepair.toml"), failing, 0o644); err != nil {
		return "", err
	}
	e, err := startEditor(ctx, o.speed, root, "off", "SELFREPAIR_INOTIFY=off")
	if err != nil {
		return "", err
	}
	defer e.close()
	var first, verdict spans
	for i := range 5 {
		if err := e.timeFailure(ctx, fmt.Sprint("text ", i), &first, &verdict); err != nil {
			return "", err
		}
	}
	return first.String() + " | " + verdict.String(), nil
}

// spans are samples in milliseconds, by the clock and of the server's own CPU time.
type spans struct{ clock, cpu []float64 }

func (s spans) String() string {
	return fmt.Sprintf("%.0f ms, %.0f ms of CPU", percentile(s.clock, 50), percentile(s.cpu, 50))
}

// timeFailure saves a file, and adds a sample to first and to verdict.
func (e *editor) timeFailure(ctx context.Context, text string, first, verdict *spans) error {
	const file = "d0/f0.txt"
	if len(e.errors) > 0 {
		<-e.errors
	}
	before, _ := usage(e.process.Process.Pid)
	err := errors.Join(os.WriteFile(filepath.Join(e.root, file), []byte(text), 0o644), e.tellOfSave(ctx, file, text))
	var began time.Time
	sample := func(s *spans) {
		now, _ := usage(e.process.Process.Pid)
		s.clock, s.cpu = append(s.clock, milliseconds(time.Since(began))), append(s.cpu, milliseconds(now-before))
	}
	// Nothing is taken from errors before the check begins, or after its first one.
	var published chan struct{}
	for err == nil {
		select {
		case now := <-e.statuses:
			if now.State == "checking" && began.IsZero() {
				began, published = time.Now(), e.errors
			} else if now.State == "idle" && !began.IsZero() {
				if published != nil {
					sample(first)
				}
				sample(verdict)
				return nil
			}
		case <-published:
			sample(first)
			published = nil
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// timeCheck saves a file, and returns how long the server then says that it is checking.
func (e *editor) timeCheck(ctx context.Context, file, text string) (float64, error) {
	if err := os.WriteFile(filepath.Join(e.root, file), []byte(text), 0o644); err != nil {
		return 0, err
	}
	last, err := e.saved(ctx, file, text)
	return milliseconds(last.checked), err
}

func makeUp(root string, files int) (err error) {
	for i := 0; i < files && err == nil; i++ {
		dir := filepath.Join(root, fmt.Sprint("d", i/50))
		err = errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, fmt.Sprintf("f%d.txt", i)), fmt.Appendf(nil, "%01000d", i), 0o644))
	}
	return errors.Join(err, os.WriteFile(filepath.Join(root, ".selfrepair.toml"), []byte("[[check]]\ncommand = 'true'\n"), 0o644))
}
