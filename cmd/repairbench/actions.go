package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// codeActions times the two ways to ask a warm server for a repair, in a Go project whose check takes about so long.
func (o options) codeActions(target time.Duration) func(context.Context, template) (string, error) {
	return func(ctx context.Context, t template) (string, error) {
		const functions = 20
		green, broken := t.text(functions, noFault), t.text(functions, inMiddle(functions, misspeltUse))
		root, err := t.project(o.scratch, green)
		if err != nil {
			return "", err
		}
		s := &subject{root: root, original: tree{t.file: green}, dirty: map[string]bool{}}
		if err := s.padUntil(ctx, t, milliseconds(target)); err != nil {
			return "", err
		}
		e, err := startEditor(ctx, o.speed, root, "off")
		if err != nil {
			return "", err
		}
		defer e.close()
		var checks, one, whole []float64
		for range o.each {
			check, err := s.timeCheck(ctx, t.file)
			if err != nil {
				return "", err
			}
			checks = append(checks, check)
			for _, ask := range []struct {
				command commander
				samples *[]float64
			}{{e.firstAction, &one}, {e.projectRepair, &whole}} {
				text, err := s.edit(t.file, broken)
				if err == nil {
					_, err = e.saved(ctx, t.file, text)
				}
				if err != nil {
					return "", err
				}
				took, err := e.repair(ctx, t.file, ask.command, new([]float64))
				if took == 0 {
					return "", errors.Join(errors.New("the server sent no edit"), err)
				}
				*ask.samples = append(*ask.samples, milliseconds(took))
			}
		}
		check := percentile(checks, 50)
		return fmt.Sprintf("%.2f checks for one diagnostic, %.2f project-wide; one check is %.0f ms",
			percentile(one, 50)/check, percentile(whole, 50)/check, check), nil
	}
}

// padUntil adds code to the package until one check takes about target milliseconds.
// A check that slept instead would hide that a failing check is quicker than a passing one.
func (s *subject) padUntil(ctx context.Context, t template, target float64) error {
	t.head, t.function = "package steps\n", strings.Replace(t.function, "Step", "Padding", 1)
	timeWith := func(functions int) (float64, error) {
		padding := []byte(t.text(functions, noFault))
		if err := os.WriteFile(filepath.Join(s.root, "padding.go"), padding, 0o644); err != nil {
			return 0, err
		}
		return s.timeCheck(ctx, t.file)
	}
	bare, err := timeWith(0)
	functions := 2000
	for try := 0; try < 4 && err == nil && bare < target; try++ {
		var took float64
		if took, err = timeWith(functions); 0.9*target < took && took < 1.1*target {
			break
		}
		functions = int(float64(functions) * min((target-bare)/max(took-bare, 1), 4))
	}
	return err
}
