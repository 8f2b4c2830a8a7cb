package shadow

import (
	"io/fs"
	"syscall"
)

// stamp is the inode's change time, which a tool that restores modification times cannot set.
func stamp(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctimespec.Nano() }

// sparse reports whether a file takes less room than its size.
func sparse(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Blocks*512 < info.Size() }
