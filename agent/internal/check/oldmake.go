package check

import (
	"bytes"
	"context"
	"os/exec"
	"regexp"
	"slices"
	"time"
)

var namesMake = regexp.MustCompile(`\bc?make\b`)

// RunOldMake reports whether some commands may run a GNU Make 3. The one of macOS sees only
// whole seconds, so it does not rebuild a source that was written in the same second as its object.
func RunOldMake(commands []string) bool {
	if !slices.ContainsFunc(commands, namesMake.MatchString) {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	version, _ := exec.CommandContext(ctx, "make", "--version").Output() // a check says so if there is no make
	return bytes.HasPrefix(version, []byte("GNU Make 3."))
}
