//go:build !windows

package shadow

import "os"

var (
	symlink = os.Symlink
	// makeJunction is nil, since only Windows has them.
	makeJunction func(target, path string) error
)
