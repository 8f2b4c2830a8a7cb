package config

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// ProjectFile is the name of a project's own settings file.
const ProjectFile = ".selfrepair.toml"

// Dirs are the folders in which selfrepair keeps the user's things.
type Dirs struct {
	// Config holds config.toml, State the trust decisions and run records, and
	// Cache the shadows, which can be deleted at any time.
	Config, State, Cache string
}

// UserDirs returns the platform's usual folders, or those under SELFREPAIR_HOME.
func UserDirs() (Dirs, error) {
	if home := os.Getenv("SELFREPAIR_HOME"); home != "" {
		home, err := filepath.Abs(home)
		return Dirs{home, filepath.Join(home, "state"), filepath.Join(home, "cache")}, err
	}
	conf, err := os.UserConfigDir()
	if err != nil {
		return Dirs{}, fmt.Errorf("%w; set SELFREPAIR_HOME to a folder for settings and caches", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return Dirs{}, fmt.Errorf("%w; set SELFREPAIR_HOME to a folder for settings and caches", err)
	}
	d := Dirs{Config: filepath.Join(conf, "selfrepair"), Cache: filepath.Join(cache, "selfrepair")}
	d.State = filepath.Join(d.Config, "state")
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" {
		if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
			d.State = filepath.Join(state, "selfrepair")
		} else if home, err := os.UserHomeDir(); err == nil {
			d.State = filepath.Join(home, ".local", "state", "selfrepair")
		}
	}
	return d, nil
}

// UserFile is the path of the user's settings file.
func (d Dirs) UserFile() string { return filepath.Join(d.Config, "config.toml") }

// Within reports whether path is dir or lies under it. Both are absolute and clean.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Canonical makes a path absolute and resolves the links in as much of it as
// exists, so that one file has one name.
func Canonical(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Canonical(parent), filepath.Base(path))
	}
	return path
}
