//go:build !linux

package shadow

import "io/fs"

// A follower needs events that are queued before the write that causes them
// returns, which only Linux promises. Elsewhere there are only hints.
type follower struct{}

func newFollower(string) *follower       { return nil }
func (*follower) follow(string)          {}
func (*follower) poll()                  {}
func (*follower) suspect(string)         {}
func (*follower) settle(map[string]bool) {}
func (*follower) clean(string) bool      { return false }
func (*follower) works() bool            { return false }
func (*follower) distrust()              {}
func (*follower) under(string) bool      { return false }
func hasOtherNames(fs.FileInfo) bool     { return false }
