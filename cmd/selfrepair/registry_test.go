package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// startRegistry serves each folder packages/KIND/NAME as version 1.0.0 of a package, and points every manager at it.
// KIND is go, npm, cargo or python. Each request is added to $WORK/registry.log.
func startRegistry(ts *testscript.TestScript, _ bool, _ []string) {
	work, pages := ts.Getenv("WORK"), map[string]string{}
	log, err := os.Create(filepath.Join(work, "registry.log"))
	ts.Check(err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintln(log, r.URL.Path)
		page, known := pages[strings.TrimSuffix(r.URL.Path, "/")]
		if !known {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write([]byte(page))
	}))
	url := "http://" + server.Listener.Addr().String()
	pages["/cargo/config.json"] = fmt.Sprintf(`{"dl": "%s/crates"}`, url)
	dirs, _ := filepath.Glob(filepath.Join(work, "packages", "*", "*"))
	for _, dir := range dirs {
		publish(pages, url, filepath.Base(filepath.Dir(dir)), filepath.Base(dir), filesIn(ts, dir))
	}
	server.Start()
	ts.Defer(func() { server.Close(); _ = log.Close() })
	for _, dir := range []string{"home", "cargo-home", "modules"} {
		ts.Check(os.MkdirAll(filepath.Join(work, dir), 0o777))
	}
	cargo := fmt.Sprintf("[source.crates-io]\nreplace-with = 'own'\n[source.own]\nregistry = 'sparse+%s/cargo/'\n", url)
	ts.Check(os.WriteFile(filepath.Join(work, "cargo-home", "config.toml"), []byte(cargo), 0o666))
	for name, value := range map[string]string{
		"HOME": filepath.Join(work, "home"), "CARGO_HOME": filepath.Join(work, "cargo-home"),
		"GOPROXY": url + "/go", "GOSUMDB": "off", "GOMODCACHE": filepath.Join(work, "modules"), "GOFLAGS": "-modcacherw",
		"npm_config_registry": url + "/npm/", "YARN_REGISTRY": url + "/npm/", "npm_config_audit": "false",
		"npm_config_update_notifier": "false", "YARN_DISABLE_SELF_UPDATE_CHECK": "true",
		"PIP_INDEX_URL": url + "/python", "PIP_CONFIG_FILE": os.DevNull, "UV_DEFAULT_INDEX": url + "/python",
		"YARN_CACHE_FOLDER": filepath.Join(work, "home", "yarn"),
	} {
		ts.Setenv(name, value)
	}
}

func publish(pages map[string]string, url, kind, name string, files map[string]string) {
	switch kind {
	case "go":
		at := "/go/example.test/" + name + "/@v/"
		pages[at+"list"], pages[at+"v1.0.0.info"] = "v1.0.0\n", `{"Version": "v1.0.0"}`
		pages[at+"v1.0.0.mod"], pages[at+"v1.0.0.zip"] = files["go.mod"], zipped("example.test/"+name+"@v1.0.0/", files)
	case "npm":
		archive, file := tarred("package/", files), "/npm/"+name+"/-/"+name+"-1.0.0.tgz"
		sum, version := sha512.Sum512([]byte(archive)), map[string]any{}
		_ = json.Unmarshal([]byte(files["package.json"]), &version)
		version["dist"] = map[string]string{"tarball": url + file,
			"integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
		page, _ := json.Marshal(map[string]any{"name": name, "dist-tags": map[string]string{"latest": "1.0.0"},
			"versions": map[string]any{"1.0.0": version}, "time": map[string]string{"1.0.0": "2020-01-01T00:00:00Z"}})
		pages["/npm/"+name], pages[file] = string(page), archive
	case "cargo":
		archive := tarred(name+"-1.0.0/", files)
		pages["/crates/"+name+"/1.0.0/download"] = archive
		pages["/cargo/"+name[:2]+"/"+name[2:4]+"/"+name] = fmt.Sprintf(
			`{"name": %q, "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`,
			name, sha256.Sum256([]byte(archive)))
	case "python":
		file, info := name+"-1.0.0-py3-none-any.whl", name+"-1.0.0.dist-info/"
		if files["setup.py"] != "" {
			file = name + "-1.0.0.tar.gz"
			pages["/files/"+file] = tarred(name+"-1.0.0/", files)
		} else {
			files[info+"METADATA"] = "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0.0\n"
			files[info+"RECORD"] = ""
			files[info+"WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
			pages["/files/"+file] = zipped("", files)
		}
		pages["/python/"+name] = fmt.Sprintf(`<!DOCTYPE html><html><a href="/files/%s">%[1]s</a></html>`, file)
	}
}

func filesIn(ts *testscript.TestScript, dir string) map[string]string {
	files := map[string]string{}
	ts.Check(fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			files[name] = ts.ReadFile(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

// zipped and tarred write to memory, which cannot fail.
func zipped(prefix string, files map[string]string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, text := range files {
		w, _ := archive.Create(prefix + name)
		_, _ = w.Write([]byte(text))
	}
	_ = archive.Close()
	return out.String()
}

func tarred(prefix string, files map[string]string) string {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for name, text := range files {
		_ = archive.WriteHeader(&tar.Header{Name: prefix + name, Mode: 0o644, Size: int64(len(text))})
		_, _ = archive.Write([]byte(text))
	}
	_, _ = archive.Close(), compressed.Close()
	return out.String()
}
