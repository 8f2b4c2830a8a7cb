package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"selfrepair/internal/testkit"
)

// BenchmarkWarmCheck times `check` after a save, in a new process. Its command takes 500 ms, and
// the rest is selfrepair's own. If SELFREPAIR_TEST_RELEASE names another binary, the two take turns.
func BenchmarkWarmCheck(b *testing.B) {
	binaries := map[string]string{"ms": filepath.Join(b.TempDir(), "selfrepair")}
	if out, err := exec.Command("go", "build", "-o", binaries["ms"], ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	if release := os.Getenv("SELFREPAIR_TEST_RELEASE"); release != "" {
		binaries["release-ms"] = release
	}
	for name, bulk := range map[string]string{"alone": "", "dependencies": "p/node_modules", "repository": "others"} {
		b.Run(name, func(b *testing.B) {
			files := map[string]string{"repo/.git/HEAD": "", "repo/p/a": ""}
			for i := 0; bulk != "" && i < 20_000; i++ {
				files[fmt.Sprintf("repo/%s/%d/%d/%d.js", bulk, i/40, i/10, i)] = "text"
			}
			root := filepath.Join(testkit.Folder(b, files), "repo", "p")
			for _, sandbox := range []string{"auto", "off"} {
				env := append(os.Environ(), "SELFREPAIR_HOME="+b.TempDir(), "SELFREPAIR_SANDBOX="+sandbox)
				b.Run(sandbox, func(b *testing.B) { timeChecks(b, binaries, root, env) })
			}
		})
	}
}

// timeChecks reports the best time of each binary, since the machine's other work only ever adds to it.
func timeChecks(b *testing.B, binaries map[string]string, root string, env []string) {
	times := map[string][]time.Duration{}
	for b.Loop() {
		for unit, binary := range binaries {
			testkit.Write(b, root, map[string]string{"a": time.Now().String()})
			cmd := exec.Command(binary, "check", "--check", "sleep 0.5", root)
			cmd.Env = env
			began := time.Now()
			if out, err := cmd.CombinedOutput(); err != nil {
				b.Fatalf("%v\n%s", err, out)
			}
			times[unit] = append(times[unit], time.Since(began))
		}
	}
	b.ReportMetric(0, "ns/op")
	for unit, all := range times {
		b.ReportMetric(slices.Min(all).Seconds()*1000, unit)
	}
}
