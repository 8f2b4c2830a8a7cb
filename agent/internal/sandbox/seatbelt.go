package sandbox

import (
	"fmt"
	"slices"
	"strings"
)

// seatbeltArgs returns the arguments of macOS's sandbox-exec, up to the command. shared are the
// system's places to write. Paths go in as parameters, so that none is read as a part of the profile.
func (b *Barrier) seatbeltArgs(shared ...string) (args []string) {
	param := func(path string) string {
		name := fmt.Sprintf("P%d", len(args)/2)
		args = append(args, "-D", name+"="+path)
		return fmt.Sprintf("(param %q)", name)
	}
	profile := []string{"(version 1)", "(allow default)", "(deny file-write*)"}
	for _, path := range slices.Concat(b.writable, existing(shared...)) {
		filter := "(subpath " + param(path) + ")"
		if guarded := b.guardedIn(path); len(guarded) > 0 {
			for _, inner := range guarded {
				name := param(inner)
				filter += fmt.Sprintf(" (require-not (literal %s)) (require-not (subpath %s))", name, name)
			}
			filter = "(require-all " + filter + ")"
		}
		profile = append(profile, "(allow file-write* "+filter+")")
	}
	return append(args, "-p", strings.Join(profile, "\n"), "--")
}
