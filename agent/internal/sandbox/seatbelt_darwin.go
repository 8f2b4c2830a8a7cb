package sandbox

import "fmt"

const seatbelt = "/usr/bin/sandbox-exec"

// FindBarrier names the system's barrier. The error says why there is none. try runs a command.
func FindBarrier(try func(args ...string) error) (string, error) {
	// It fails inside another sandbox. The trial has every form that a real profile has.
	trial := &Barrier{writable: []string{"/usr"}, guarded: []string{"/usr/bin"}}
	if err := try(append(trial.prefix(), "/usr/bin/true")...); err != nil {
		return "", fmt.Errorf("sandbox-exec does not work here %w", err)
	}
	return "Seatbelt", nil
}

// Around has start begin a command behind the barrier, with the words that must go before its own.
func (b *Barrier) Around(start func(prefix []string) error) error { return start(b.prefix()) }

func (b *Barrier) prefix() []string {
	// Apple's tools keep their temporary files and caches under /var/folders, whatever TMPDIR says.
	return append([]string{seatbelt}, b.seatbeltArgs("/dev", "/tmp", "/var/tmp", "/var/folders")...)
}
