package python

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"selfrepair/agent/internal/toolchain"
)

// Poetry and Pipenv keep a project's virtualenv in a folder of their own, under a name with a hash of the
// project's path. They are not asked for it, since nothing may run before a folder is trusted.

// managedEnvironment returns the virtualenv that Poetry or Pipenv has made for the project in dir, or "".
func managedEnvironment(dir string) (venv string) {
	if toolchain.Exists(dir, "pyproject.toml") {
		venv = poetryEnvironment(dir)
	}
	if venv == "" && toolchain.Exists(dir, "Pipfile") {
		venv = pipenvEnvironment(dir)
	}
	return venv
}

func pathHash(path string) string {
	sum := sha256.Sum256([]byte(path))
	return base64.URLEncoding.EncodeToString(sum[:6])
}

func poetryEnvironment(dir string) string {
	home := poetryHome(dir)
	if runtime.GOOS == "windows" {
		dir = strings.ToLower(dir)
	}
	mark := "-" + pathHash(dir)
	// `poetry env use` notes its choice among several.
	var chosen map[string]struct{ Minor string }
	_ = toml.Unmarshal([]byte(toolchain.Read(home, "envs.toml")), &chosen) // without it, the newest will do
	for name, python := range chosen {
		if venv := filepath.Join(home, name+"-py"+python.Minor); strings.HasSuffix(name, mark) && toolchain.Exists(venv) {
			return venv
		}
	}
	return newest(home, mark+"-py")
}

// poetryHome returns the folder of Poetry's virtualenvs.
func poetryHome(dir string) string {
	var settings struct {
		Cache       string `toml:"cache-dir"`
		Virtualenvs struct{ Path string }
	}
	configs, _ := os.UserConfigDir()
	own := cmp.Or(os.Getenv("POETRY_CONFIG_DIR"), filepath.Join(configs, "pypoetry"))
	for _, text := range []string{toolchain.Read(own, "config.toml"), toolchain.Read(dir, "poetry.toml")} {
		_ = toml.Unmarshal([]byte(text), &settings) // Poetry has then made none
	}
	caches, _ := os.UserCacheDir()
	cache := filepath.Join(caches, "pypoetry")
	if runtime.GOOS == "windows" {
		cache = filepath.Join(cache, "Cache")
	}
	cache = cmp.Or(os.Getenv("POETRY_CACHE_DIR"), settings.Cache, cache)
	home := cmp.Or(os.Getenv("POETRY_VIRTUALENVS_PATH"), settings.Virtualenvs.Path, "{cache-dir}/virtualenvs")
	return expand(dir, strings.ReplaceAll(home, "{cache-dir}", cache))
}

func pipenvEnvironment(dir string) string {
	home := filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), "~/.local/share"), "virtualenvs")
	if runtime.GOOS == "windows" {
		home = "~/.virtualenvs"
	}
	home = expand(dir, os.ExpandEnv(cmp.Or(os.Getenv("WORKON_HOME"), home)))
	// A .venv that is a file has the path of the virtualenv, or its name.
	named := cmp.Or(strings.TrimSpace(toolchain.Read(dir, ".venv")), os.Getenv("PIPENV_CUSTOM_VENV_NAME"))
	switch {
	case strings.ContainsAny(named, `/\`):
		return expand(dir, named)
	case named != "":
		return filepath.Join(home, named)
	}
	return newest(home, "-"+pathHash(filepath.Join(dir, "Pipfile")))
}

// expand makes a path absolute that may start from dir, or from "~".
func expand(dir, path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return toolchain.Absolute(dir, path)
}

// newest returns the folder in home that was changed last of those with a mark in their names, or "".
func newest(home, mark string) (found string) {
	entries, _ := os.ReadDir(home)
	var latest os.FileInfo
	for _, e := range entries {
		if !strings.Contains(e.Name(), mark) {
			continue
		}
		if info, err := e.Info(); err == nil && (latest == nil || info.ModTime().After(latest.ModTime())) {
			found, latest = filepath.Join(home, e.Name()), info
		}
	}
	return found
}
