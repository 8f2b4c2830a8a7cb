package watch

import (
	"context"
	"errors"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

const events = windows.FILE_NOTIFY_CHANGE_FILE_NAME | windows.FILE_NOTIFY_CHANGE_DIR_NAME |
	windows.FILE_NOTIFY_CHANGE_SIZE | windows.FILE_NOTIFY_CHANGE_LAST_WRITE

// A tree is one watch on the root and all under it. A watch on each
// folder, which is all that fsnotify offers, would keep its parent from being renamed.
type tree struct {
	// buffer comes first, so that it is aligned. A network drive allows no larger one.
	buffer  [64 << 10]byte
	request windows.Overlapped
	dir     windows.Handle
}

func (w *Watcher) listen(ctx context.Context) error {
	name, err := windows.UTF16PtrFromString(w.root)
	if err != nil {
		return err
	}
	t := &tree{}
	t.dir, err = windows.CreateFile(name, windows.FILE_LIST_DIRECTORY,
		windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE, nil,
		windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OVERLAPPED, 0)
	if err != nil {
		return err
	}
	// A request through a completion port outlives the thread that made it.
	port, err := windows.CreateIoCompletionPort(t.dir, 0, 0, 1)
	if err != nil {
		return errors.Join(err, windows.CloseHandle(t.dir))
	}
	if err := t.ask(); err != nil {
		return errors.Join(err, windows.CloseHandle(t.dir), windows.CloseHandle(port))
	}
	w.running.Go(func() {
		if err := t.follow(ctx, port, w); err != nil && ctx.Err() == nil {
			w.short(err)
		}
		_, _ = windows.CloseHandle(t.dir), windows.CloseHandle(port)
	})
	return nil
}

func (t *tree) ask() error {
	return windows.ReadDirectoryChanges(t.dir, &t.buffer[0], uint32(len(t.buffer)), true, events, nil, &t.request, 0)
}

// follow returns only when no request is under way, since the system writes to the buffer until then.
func (t *tree) follow(ctx context.Context, port windows.Handle, w *Watcher) error {
	for {
		var (
			size    uint32
			key     uintptr
			request *windows.Overlapped
		)
		cancelled := make(chan struct{})
		stop := context.AfterFunc(ctx, func() {
			_ = windows.CancelIoEx(t.dir, &t.request) // it may just have ended
			close(cancelled)
		})
		err := windows.GetQueuedCompletionStatus(port, &size, &key, &request, windows.INFINITE)
		if !stop() {
			<-cancelled
			return nil
		}
		switch {
		case err != nil && !errors.Is(err, windows.ERROR_NOTIFY_ENUM_DIR):
			return err
		case err != nil || size == 0: // events were lost
			w.Tell(w.root)
		default:
			t.tell(w)
		}
		if err := t.ask(); err != nil {
			return err
		}
	}
}

func (t *tree) tell(w *Watcher) {
	for at, more := uint32(0), true; more; {
		e := (*windows.FileNotifyInformation)(unsafe.Pointer(&t.buffer[at]))
		path := filepath.Join(w.root, windows.UTF16ToString(unsafe.Slice(&e.FileName, e.FileNameLength/2)))
		// A folder counts as modified by whatever is made in it, ignored or not.
		if e.Action != windows.FILE_ACTION_MODIFIED || !isFolder(path) {
			w.Tell(path)
		}
		at, more = at+e.NextEntryOffset, e.NextEntryOffset != 0
	}
}
