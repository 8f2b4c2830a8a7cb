//go:build !linux && !darwin

package sandbox

import "errors"

// FindBarrier says that this system has no barrier.
func FindBarrier(func(args ...string) error) (string, error) {
	return "", errors.New("this system has no other barrier")
}

// Around starts nothing, since there is no barrier to start it behind.
func (*Barrier) Around(func(prefix []string) error) error { return errors.ErrUnsupported }
