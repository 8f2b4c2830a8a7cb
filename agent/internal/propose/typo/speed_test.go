package typo

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
)

func BenchmarkLostBrace(b *testing.B) {
	for _, file := range []string{"a.c", "a.go"} {
		for _, lines := range []int{1000, 10_000, 50_000} {
			b.Run(fmt.Sprint(file, "/", lines), func(b *testing.B) {
				p, _ := lostBrace(b, file, lines)
				for b.Loop() {
					p.candidates()
				}
			})
		}
	}
}

// misspelt has so many names misspelt, each in its own way, in a file of a project.
func misspelt(b *testing.B, file string, lines, slips int) *project {
	files := map[string]string{file: functions(file, lines)}
	for i := range 40 {
		files[fmt.Sprint("other", i, "/", file)] = functions(file, 1000)
	}
	for i := range slips {
		files[file] = strings.Replace(files[file], "return sum", "return  sum"+string(rune('a'+i%26)), 1)
	}
	p := newProject(b, files)
	for _, at := range regexp.MustCompile(`sum[a-z]`).FindAllStringIndex(files[file], -1) {
		name := files[file][at[0]:at[1]]
		p.report(file, at[0], at[1], map[string]string{"a.c": "'" + name + "' undeclared",
			"a.go": "undefined: " + name}[file])
	}
	return p
}

func BenchmarkMisspeltNames(b *testing.B) {
	for _, file := range []string{"a.c", "a.go"} {
		for _, slips := range []int{1, 300, 3000} {
			b.Run(fmt.Sprint(file, "/", slips), func(b *testing.B) {
				p := misspelt(b, file, max(8*slips, 1000), slips)
				for b.Loop() {
					p.candidates()
				}
			})
		}
	}
}

// BenchmarkCancel reports the longest wait for a proposer that is cancelled at some point of its work.
func BenchmarkCancel(b *testing.B) {
	for _, file := range []string{"a.c", "a.go"} {
		brace, _ := lostBrace(b, file, 50_000)
		for name, p := range map[string]*project{"brace": brace, "name": misspelt(b, file, 50_000, 1)} {
			b.Run(file+"/"+name, func(b *testing.B) {
				longest, after := time.Duration(0), time.Duration(0)
				for b.Loop() {
					after = (after + 37*time.Millisecond) % (600 * time.Millisecond)
					ctx, cancel := context.WithTimeout(b.Context(), after)
					deadline, _ := ctx.Deadline()
					_, _ = p.propose(ctx)
					longest = max(longest, time.Since(deadline))
					cancel()
				}
				b.ReportMetric(float64(longest.Milliseconds()), "ms-late")
			})
		}
	}
}
