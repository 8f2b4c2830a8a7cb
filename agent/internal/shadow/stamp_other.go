//go:build !linux && !darwin

package shadow

import "io/fs"

func stamp(info fs.FileInfo) int64 { return info.ModTime().UnixNano() }

func sparse(fs.FileInfo) bool { return false }
