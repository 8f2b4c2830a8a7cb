package rust

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/rules"
)

var screenedPlace = regexp.MustCompile(`^\s*--> .*\bscreened(\d+)\.rs:`)

// screen counts the syntax errors of each text with one run of rustfmt, which has rustc's parser.
func screen(ctx context.Context, in rules.Input, _ string, texts []string) []int {
	counts := make([]int, len(texts))
	err := in.InShadow(ctx, ".", func(ctx context.Context, s *check.Session) error {
		dir, err := os.MkdirTemp(s.Copy.Scratch, "screen")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		// Settings of its own keep the project's from turning the parser off.
		settings := filepath.Join(dir, "rustfmt.toml")
		if err := os.WriteFile(settings, []byte("edition = \"2021\"\n"), 0o600); err != nil {
			return err
		}
		args := []string{"rustfmt", "--check", "--color=never", "--config-path", settings}
		for i, text := range texts {
			file := filepath.Join(dir, "screened"+strconv.Itoa(i)+".rs")
			if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
				return err
			}
			args = append(args, file)
		}
		_, err = s.Exec(ctx, check.Cmd{Args: args, Stdout: func(string) {}, Lines: func(line string) {
			if m := screenedPlace.FindStringSubmatch(line); m != nil {
				if i, err := strconv.Atoi(m[1]); err == nil && i < len(counts) {
					counts[i]++
				}
			}
		}})
		return err
	})
	if err != nil {
		return nil
	}
	return counts
}
