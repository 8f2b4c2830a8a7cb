package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// realError is the kind of every pair: nobody made its slip for the benchmark.
var realError = kind{name: "real error", compound: true}

// scorePairs scores the folders in dir whose names match -kinds. Each has a project that fails in "broken",
// and in "fixed" the files that its author then changed.
func (o options) scorePairs(ctx context.Context, dir string, log io.Writer) (trials []trial, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !entry.IsDir() || !o.kinds.MatchString(entry.Name()) {
			continue
		}
		began, pair := time.Now(), filepath.Join(dir, entry.Name())
		_, fixed := readTree(filepath.Join(pair, "fixed"))
		if len(fixed) == 0 {
			return trials, fmt.Errorf("%s is no pair: it needs source in the folders broken and fixed", pair)
		}
		b, err := o.open(ctx, filepath.Join(pair, "broken"))
		if err != nil {
			return trials, err
		}
		scored, err := o.try(ctx, b.subject, b.project, realError, breakage{broken: b.original, meant: fixed})
		if err != nil {
			return trials, err
		} else if scored == nil {
			_, _ = fmt.Fprintf(log, "%s breaks no check, and is not counted\n", entry.Name())
		}
		logCase(log, entry.Name(), began, scored)
		trials = append(trials, scored...)
	}
	return trials, nil
}
