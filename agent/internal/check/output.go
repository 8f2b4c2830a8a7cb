package check

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"selfrepair/internal/lines"
)

const (
	// maxOutput is how much a command may print before it is stopped.
	maxOutput = 256 << 20
	// maxLine is where a line is cut. Some tools print a whole JSON report on one.
	maxLine = 16 << 20
	// logHalf is how much a Log keeps of the start, and again of the end.
	logHalf = 128 << 10
)

// output cuts a command's streams into lines, and hands them on one at a time.
type output struct {
	mu       sync.Mutex // held while a line is handled
	total    int
	overflow func()
}

type stream struct {
	*output
	line    func(string)
	partial []byte
}

func (o *output) stream(line func(string)) *stream { return &stream{output: o, line: line} }

func (s *stream) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.total += len(data); s.total > maxOutput {
		s.overflow()
		return len(data), nil
	}
	for piece := range bytes.Lines(data) {
		s.partial = append(s.partial, piece[:min(len(piece), maxLine-len(s.partial))]...)
		if piece[len(piece)-1] == '\n' {
			s.emit()
		}
	}
	return len(data), nil
}

func (s *stream) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.partial) > 0 {
		s.emit()
	}
}

func (s *stream) emit() {
	s.line(string(bytes.TrimRight(s.partial, "\r\n")))
	s.partial = s.partial[:0]
}

// A Log keeps the start and the end of any amount of output, and a few
// alarming lines from the first megabytes between them.
type Log struct {
	head, middle, tail []byte
	dropped            int
}

// Add appends a line.
func (l *Log) Add(line string) {
	line = lines.Clip(line, logHalf/8)
	if len(l.head) < logHalf {
		l.head = append(append(l.head, line...), '\n')
		return
	}
	l.tail = append(append(l.tail, line...), '\n')
	if len(l.tail) > 2*logHalf {
		cut := logHalf + bytes.IndexByte(l.tail[logHalf:], '\n') + 1
		for dropped := range bytes.Lines(l.tail[:cut]) {
			if l.dropped < 4<<20 && len(l.middle) < logHalf/8 && Alarming.Match(dropped) {
				l.middle = append(l.middle, dropped...)
			} else {
				l.dropped += len(dropped)
			}
		}
		l.tail = l.tail[:copy(l.tail, l.tail[cut:])]
	}
}

func (l *Log) String() string {
	if l.dropped == 0 {
		return string(l.head) + string(l.middle) + string(l.tail)
	}
	return fmt.Sprintf("%s[%d bytes left out]\n%s%s", l.head, l.dropped, l.middle, l.tail)
}

// Clipped reports whether a log is so long that its middle may have been left out.
func Clipped(log string) bool { return len(log) > logHalf }

// truncations are how tools say that they have more errors than they print.
var truncations = []string{
	": too many errors",                       // Go, clang, lld and many more
	"compilation terminated due to -",         // gcc
	"is reported only once for each",          // gcc, of a name that is not declared
	"more undefined references to ",           // ld
	"only showing the first ",                 // javac
	"errors shown (disable the message limit", // esbuild
	"errors prevented further checking",       // mypy
	"Skipping most remaining errors",          // mypy
	"! stopping after ",                       // pytest
}

// Truncates reports whether some output says that a list of errors is not whole.
func Truncates(output string) bool {
	return slices.ContainsFunc(truncations, func(words string) bool { return strings.Contains(output, words) })
}

// Alarming matches the lines of a log that are likeliest to say what went wrong.
var Alarming = regexp.MustCompile(`(?i)\b(\w*error|fatal|panic|fail(ed|ure)?|\w*exception|cannot|not found|denied|refused)\b`)

// gist picks the line of a log that best stands for its failure.
func gist(log string) string {
	all := lines.Split(strings.TrimSpace(log))
	if len(all) == 0 {
		return " with no output"
	}
	line := all[len(all)-1]
	if at := Alarming.FindStringIndex(log); at != nil {
		line = lines.Text(log, lines.Of(log, at[0]))
	}
	return ": " + lines.Clip(strings.TrimSpace(line), 300)
}
