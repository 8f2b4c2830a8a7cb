package project

import (
	"bytes"
	"context"
	"os/exec"
	"regexp"
	"slices"
	"time"
)

var namesMake = regexp.MustCompile(`\bc?make\b`)

// usesOldMake reports whether the checks may run a GNU Make 3. The one of macOS sees only
// whole seconds, so it does not rebuild a source that was written in the same second as its object.
func (p *Project) usesOldMake() bool {
	if !slices.ContainsFunc(p.Commands(), namesMake.MatchString) {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	version, _ := exec.CommandContext(ctx, "make", "--version").Output() // a check says so if there is no make
	return bytes.HasPrefix(version, []byte("GNU Make 3."))
}
