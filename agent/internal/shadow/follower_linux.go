package shadow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// Watches and their queues come from an allowance that all of a user's programs share.
	maxWatches   = 30_000
	maxFollowers = 16
	// trustFor is the longest time between full scans, which find what raises no event.
	trustFor = 15 * time.Minute

	events = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW
)

// localFileSystems change only through this kernel. The last two are ZFS and bcachefs.
var localFileSystems = []uint32{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
	unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, 0x2fc12fc1, 0xca451a4e}

var followers atomic.Int32

// A follower knows which folders under a root are still as they were when last
// read. The kernel queues an event before the write that causes it returns, so
// reading the queue to its end, as poll does, leaves no finished write unseen.
// fsnotify cannot say when it has reached that end.
//
// Whatever a follower is unsure of is not clean, and for a nil one nothing is.
type follower struct {
	root    string
	queue   int
	rootWas fs.FileInfo
	watches map[string]int32
	watched map[int32]string
	// changed has the paths that events named and their folders, and above the folders around those. lost stands for all paths.
	changed, above map[string]bool
	lost           bool
	// scanned is when nothing was last taken on trust.
	scanned time.Time
}

// newFollower returns nil if the allowance is used up, or the user wants what other systems have.
func newFollower(root string) *follower {
	if followers.Load() >= maxFollowers || os.Getenv("SELFREPAIR_INOTIFY") == "off" {
		return nil
	}
	queue, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	f := &follower{root: root, queue: queue, watches: map[string]int32{}, watched: map[int32]string{}, changed: map[string]bool{}, above: map[string]bool{}, scanned: time.Now()}
	f.rootWas, _ = os.Stat(root) // without it, the next poll trusts nothing
	followers.Add(1)
	runtime.AddCleanup(f, func(queue int) {
		_ = unix.Close(queue)
		followers.Add(-1)
	}, queue)
	return f
}

// follow is called before a folder is read. The folder is clean from the next settle on.
func (f *follower) follow(dir string) {
	if f == nil {
		return
	}
	f.changed[dir] = true
	was, had := f.watches[dir]
	delete(f.watches, dir)
	var system unix.Statfs_t
	abs := filepath.Join(f.root, dir)
	if !had && len(f.watched) >= maxWatches || unix.Statfs(abs, &system) != nil || !slices.Contains(localFileSystems, uint32(system.Type)) {
		return
	}
	if watch, err := unix.InotifyAddWatch(f.queue, abs, events); err == nil {
		if had && was != int32(watch) && f.watched[was] == dir {
			f.drop(was)
		}
		f.watches[dir], f.watched[int32(watch)] = int32(watch), dir
	}
}

func (f *follower) drop(watch int32) {
	if dir, ok := f.watched[watch]; ok && f.watches[dir] == watch {
		delete(f.watches, dir)
	}
	delete(f.watched, watch)
	_, _ = unix.InotifyRmWatch(f.queue, uint32(watch)) // it may have gone with its folder
}

// poll takes in all that has happened so far.
func (f *follower) poll() {
	if f == nil {
		return
	}
	now, err := os.Stat(f.root)
	if err != nil || f.rootWas == nil || !os.SameFile(now, f.rootWas) || time.Since(f.scanned) > trustFor {
		f.lost = true
	}
	f.rootWas = now
	moved := map[string]bool{}
	buffer := copyBuffers.Get().(*[64 << 10]byte)
	defer copyBuffers.Put(buffer)
	// The bound is for a writer that never rests.
	for range 64 {
		var n int
		if n, err = unix.Read(f.queue, buffer[:]); err != nil {
			break
		}
		for rest := buffer[:n]; len(rest) > 0; {
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(rest[12:]))
			name := string(bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00"))
			f.note(int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:]), name, moved)
			rest = rest[end:]
		}
	}
	f.lost = f.lost || !errors.Is(err, unix.EAGAIN)
	if len(moved) == 0 {
		return
	}
	// A watch goes where its folder goes, and says nothing of the one that takes the old name.
	for watch, dir := range f.watched {
		for ; dir != "."; dir = path.Dir(dir) {
			if moved[dir] {
				f.drop(watch)
				break
			}
		}
	}
}

func (f *follower) note(watch int32, mask uint32, name string, moved map[string]bool) {
	f.lost = f.lost || mask&unix.IN_Q_OVERFLOW != 0
	dir, ok := f.watched[watch]
	if !ok {
		return
	}
	if mask&unix.IN_IGNORED != 0 {
		f.drop(watch)
	}
	if name = path.Join(dir, name); mask&unix.IN_ISDIR != 0 && mask&unix.IN_MOVE != 0 {
		moved[name] = true
	}
	f.suspect(name)
}

// suspect notes that a path may have changed.
func (f *follower) suspect(name string) {
	if f == nil {
		return
	}
	f.changed[name], f.changed[path.Dir(name)] = true, true
	for ; name != "."; name = path.Dir(name) {
		f.above[name] = true
	}
}

// distrust has every folder read once more.
func (f *follower) distrust() {
	if f != nil {
		f.lost = true
	}
}

// settle is called once some folders have been read, and so are clean. Nil means all that were not.
func (f *follower) settle(read map[string]bool) {
	if f == nil {
		return
	}
	if f.lost {
		f.scanned = time.Now()
	}
	maps.DeleteFunc(f.changed, func(name string, _ bool) bool {
		_, isFolder := f.watches[name]
		return read == nil || read[name] || !isFolder
	})
	f.above, f.lost = map[string]bool{}, false
}

// works reports whether any folder is followed.
func (f *follower) works() bool { return f != nil && len(f.watched) > 0 }

func (f *follower) clean(dir string) bool {
	if f == nil || f.lost || f.changed[dir] {
		return false
	}
	watch, ok := f.watches[dir]
	return ok && f.watched[watch] == dir
}

// under reports whether an event has told of something at or under a path.
func (f *follower) under(name string) bool { return f != nil && f.above[name] }

// hasOtherNames reports whether a file can be written through a hard link, which only that link's folder would hear of.
func hasOtherNames(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }
