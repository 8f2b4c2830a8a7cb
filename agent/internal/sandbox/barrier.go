package sandbox

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"selfrepair/internal/config"
)

// A Barrier limits where a check may write, on a system without bubblewrap. It moves and
// hides nothing. Of the listed paths that hold a file, the innermost decides.
type Barrier struct {
	writable, guarded []string
	// Temp is the check's own temporary folder.
	Temp string
}

// NewBarrier returns the barrier for the checks that run in a shadow's folder. The caller must Close it.
func NewBarrier(shadow string, writable, guarded []string) *Barrier {
	b := &Barrier{guarded: existing(guarded...), Temp: temporaryFor(shadow)}
	writable = existing(slices.Concat(writable, []string{shadow, b.Temp})...)
	b.writable = slices.DeleteFunc(writable, func(path string) bool {
		return slices.Contains(b.guarded, path)
	})
	return b
}

// temporaryFor makes an empty folder. Its path is short, since those of sockets must be,
// and the same each time, since cached test results depend on it.
func temporaryFor(shadow string) string {
	sum := sha256.Sum256([]byte(shadow))
	dir := fmt.Sprintf("/tmp/selfrepair-%x", sum[:4])
	_ = os.RemoveAll(dir) // a killed process leaves it
	if os.Mkdir(dir, 0o700) != nil {
		dir = filepath.Join(shadow, "tmp")
		_ = os.Mkdir(dir, 0o700) // a tool says so if it cannot write there
	}
	return dir
}

// Close removes the temporary folder.
func (b *Barrier) Close() { _ = os.RemoveAll(b.Temp) }

// ClosesTmp reports whether programs that use /tmp whatever TMPDIR says cannot write there. b may be nil.
func (b *Barrier) ClosesTmp() bool { return b != nil && runtime.GOOS == "linux" && b.guards("/tmp") }

func (b *Barrier) guards(dir string) bool { return len(b.guardedIn(dir)) > 0 }

func (b *Barrier) guardedIn(dir string) []string {
	return slices.DeleteFunc(slices.Clone(b.guarded), func(path string) bool { return !config.Within(dir, path) })
}
