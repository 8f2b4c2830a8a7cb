//go:build !linux

package shadow

import (
	"errors"
	"io/fs"
)

// Only Linux is known to record that a link was followed.
func setTripwire(string) error   { return errors.ErrUnsupported }
func untripped(fs.FileInfo) bool { return false }
