package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"selfrepair/internal/safefile"
)

// Read returns a manifest or a settings file as UTF-8 with LF line ends, or "" if it cannot be read.
func Read(parts ...string) string {
	data, _ := safefile.Read(filepath.Join(parts...))
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return withLF(text)
}

var withLF = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace

// Exists reports whether there is a file or a folder at a path.
func Exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}

// Absolute returns the path that a name stands for in a file of the folder dir.
func Absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// Upwards lists a folder and all above it.
func Upwards(dir string) []string {
	all := []string{dir}
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		all = append(all, filepath.Dir(dir))
	}
	return all
}

// InRepository is Upwards as far as the root of the folder's repository.
func InRepository(dir string) []string {
	all := Upwards(dir)
	if root := slices.IndexFunc(all, func(above string) bool { return Exists(above, ".git") }); root >= 0 {
		return all[:root+1]
	}
	return all
}
