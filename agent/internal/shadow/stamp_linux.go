package shadow

import (
	"io/fs"
	"syscall"
)

// stamp is the inode's change time, which a tool that restores modification times cannot set.
func stamp(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
