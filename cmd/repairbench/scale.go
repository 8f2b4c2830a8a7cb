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
	_, _ = fmt.Fprint(w, "\n| Files | First copy | Full scan, in a new process | Sync after one save | Idle server |\n|---|---|---|---|---|\n")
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
		_, _ = fmt.Fprintf(w, "| %d | %.0f ms | %.0f ms | %.0f ms | %s |\n", n, first, full, percentile(syncs, 50), e.idle())
		e.close()
		if err := os.RemoveAll(root); err != nil {
			return err
		}
	}
	return nil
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
