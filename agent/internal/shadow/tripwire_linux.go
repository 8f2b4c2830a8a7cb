package shadow

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A tripwire stands for something that is not copied yet. It is a link to nowhere,
// dated at the epoch. The kernel moves a link's access time when it follows one.
func setTripwire(path string) error {
	return errors.Join(remove(path), os.Symlink("not/copied/yet", path), unix.Lutimes(path, make([]unix.Timeval, 2)))
}

// untripped reports whether a file is a tripwire that nothing has followed.
func untripped(info fs.FileInfo) bool {
	return info != nil && info.Mode()&fs.ModeSymlink != 0 && info.Sys().(*syscall.Stat_t).Atim.Sec == 0
}
