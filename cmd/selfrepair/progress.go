package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"selfrepair/internal/lines"
	"selfrepair/internal/run"
)

// progress shows a run's events on standard error. On a terminal the current
// phase and the model's words share one line that is rewritten.
type progress struct {
	live         bool
	phase, words string
	// told is when a log last got a line about a slow check.
	told time.Time
}

// remind is how often a log is told that a check is still running.
const remind = 30 * time.Second

func newProgress() *progress { return &progress{live: isTerminal(os.Stderr)} }

func (p *progress) event(e run.Event) {
	switch e := e.(type) {
	case run.Phase:
		phase := e.String()
		if !p.live && phase != p.phase {
			fmt.Fprintln(os.Stderr, phase+"…")
		}
		p.phase, p.words = phase, ""
	case run.Data:
		p.words += e.Text
		p.words = p.words[max(len(p.words)-1000, 0):]
	case run.Running:
		p.words = e.String()
		if e.Diff != "" {
			p.rewrite("")
			fmt.Fprintf(os.Stderr, "Not verified yet:\n%s", lines.Plain(lines.Clip(e.Diff, 3000)))
		}
		if !p.live && (e.Diff != "" || time.Since(p.told) > remind) {
			fmt.Fprintf(os.Stderr, "%s… %s\n", p.phase, lines.Plain(p.words))
			p.told = time.Now()
		}
	case run.Build:
		if e.Attempt > 0 {
			p.rewrite("")
			fmt.Fprintf(os.Stderr, "attempt %d: %s\n", e.Attempt, lines.Plain(e.Message))
		}
	case run.Done:
		p.rewrite("")
		return
	}
	p.rewrite(p.line())
}

func (p *progress) line() string {
	width, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || width == 0 {
		width = 80
	}
	words := []rune(strings.Join(strings.Fields(lines.Plain(p.words)), " "))
	room := max(width-len(p.phase)-4, 0)
	return p.phase + "… " + styled(os.Stderr, faint, string(words[max(len(words)-room, 0):]))
}

func (p *progress) rewrite(line string) {
	if p.live {
		fmt.Fprint(os.Stderr, "\r\x1b[K"+line)
	}
}
