package safefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// MaxText is the largest file that is read as text: source, settings or a manifest.
const MaxText = 16 << 20

var errIrregular = errors.New("it is not a regular file")

// Open opens a regular file, and returns its size. It refuses a FIFO or a
// device, which may never open or never end.
func Open(path string) (*os.File, int64, error) {
	refusal := &fs.PathError{Op: "read", Path: path, Err: errIrregular}
	// Merely opening a device can set it going, so this looks first, and again at what it got.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, 0, refusal
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		_ = f.Close()
		return nil, 0, refusal
	}
	return f, info.Size(), nil
}

// Read is os.ReadFile for a path that a project controls. It refuses what Open
// does, and a file of more than MaxText. A link to the null device is an empty file.
func Read(path string) ([]byte, error) {
	f, size, err := Open(path)
	if errors.Is(err, errIrregular) && isNull(path) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	var data bytes.Buffer
	if size <= MaxText {
		data.Grow(int(size) + bytes.MinRead)
		if size, err = data.ReadFrom(io.LimitReader(f, MaxText+1)); err != nil {
			return nil, err
		}
	}
	if size > MaxText {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("it is larger than %d MB", MaxText>>20)}
	}
	return data.Bytes(), nil
}

func isNull(path string) bool {
	info, err := os.Stat(path)
	null, nullErr := os.Stat(os.DevNull)
	return err == nil && nullErr == nil && os.SameFile(info, null)
}
