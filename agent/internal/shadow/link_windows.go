package shadow

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

var symlink = func(target, path string) error {
	err := os.Symlink(target, path)
	if errors.Is(err, windows.ERROR_PRIVILEGE_NOT_HELD) {
		return fmt.Errorf("%w; a link to a file needs Developer Mode, which is in the settings of Windows", err)
	}
	return err
}

// makeJunction links to a folder, by its absolute path.
var makeJunction = func(target, path string) error {
	if err := os.Mkdir(path, 0o755); err != nil {
		return err
	}
	// Unlike CreateFile, this takes a path of any length.
	dir, err := os.OpenFile(path, os.O_WRONLY|windows.O_FILE_FLAG_BACKUP_SEMANTICS|windows.O_FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if err == nil {
		var size uint32
		data := mountPoint(target)
		err = windows.DeviceIoControl(windows.Handle(dir.Fd()), windows.FSCTL_SET_REPARSE_POINT,
			&data[0], uint32(len(data)), nil, 0, &size, nil)
		err = errors.Join(err, dir.Close())
	}
	if err != nil {
		_ = os.Remove(path)
		return fmt.Errorf("cannot make the junction %s: %w; set SELFREPAIR_HOME to a folder on a local NTFS disk", path, err)
	}
	return nil
}

// mountPoint returns a REPARSE_DATA_BUFFER with the name for the system and the name to show, each ended by a zero.
func mountPoint(target string) []byte {
	system, shown := utf16.Encode([]rune(`\??\`+target)), utf16.Encode([]rune(target))
	size := func(name []uint16) uint16 { return uint16(2 * len(name)) }
	body := slices.Concat([]uint16{0, size(system), size(system) + 2, size(shown)}, system, []uint16{0}, shown, []uint16{0})
	data := binary.LittleEndian.AppendUint32(nil, windows.IO_REPARSE_TAG_MOUNT_POINT)
	for _, word := range slices.Concat([]uint16{size(body), 0}, body) {
		data = binary.LittleEndian.AppendUint16(data, word)
	}
	return data
}
