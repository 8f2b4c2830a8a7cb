package toolchain

import (
	"os"
	"path/filepath"
	"strings"

	"selfrepair/internal/lines"
	"selfrepair/internal/safefile"
)

// Read returns a manifest or a settings file without its BOM, or "" if it cannot be read.
func Read(parts ...string) string {
	data, _ := safefile.Read(filepath.Join(parts...))
	return strings.TrimPrefix(string(data), lines.BOM)
}

// Exists reports whether there is a file or a folder at a path.
func Exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}
