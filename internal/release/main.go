// Release builds an archive, a VS Code package, an npm package and a Python wheel for each platform.
// It publishes nothing. Run it from the repository's root:
//
//	go run ./internal/release
//
// The version is the one in the extension's manifest.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	extension = "editors/vscode"
	summary   = "Repairs broken builds, and proves each fix with the project's own checks"
)

var allTargets = []string{"linux-amd64", "linux-arm64", "darwin-amd64", "darwin-arm64", "windows-amd64", "windows-arm64"}

type release struct {
	out, version string
	vsix         bool
	// shared are the files of every archive, by their names in it.
	shared map[string][]byte
	made   []string
}

func main() {
	var r release
	flag.StringVar(&r.out, "out", "dist", "the `folder` to write to")
	flag.BoolVar(&r.vsix, "vsix", true, "also build the VS Code packages, which takes Node")
	targets := flag.String("targets", strings.Join(allTargets, ","), "the platforms, separated by commas")
	flag.Parse()
	if err := r.build(strings.Split(*targets, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func (r *release) build(targets []string) (err error) {
	for _, target := range targets {
		if !slices.Contains(allTargets, target) {
			return fmt.Errorf("there is no target %q; choose among %s", target, strings.Join(allTargets, ", "))
		}
	}
	var manifest struct{ Version string }
	data, err := os.ReadFile(extension + "/package.json")
	if err != nil || json.Unmarshal(data, &manifest) != nil {
		return fmt.Errorf("cannot read the version in %s/package.json; run this from the repository's root", extension)
	}
	r.version = manifest.Version
	if r.out, err = filepath.Abs(r.out); err != nil {
		return err
	}
	if r.shared, err = sharedFiles(); err != nil {
		return err
	}
	if _, missing := os.Stat(extension + "/node_modules"); r.vsix && missing != nil {
		if _, err := output(nil, "npm", "--prefix", extension, "ci", "--ignore-scripts", "--no-audit", "--no-fund"); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(r.out, 0o777); err != nil {
		return err
	}
	for _, target := range targets {
		if err := r.buildTarget(target); err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
	}
	if err := r.writeLauncher(targets); err != nil {
		return err
	}
	return r.writeSums()
}

func (r *release) buildTarget(target string) error {
	system, processor, _ := strings.Cut(target, "-")
	command, format := "selfrepair", ".tar.gz"
	if system == "windows" {
		command, format = "selfrepair.exe", ".zip"
	}
	work, err := os.MkdirTemp("", "selfrepair-release-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	env, binary := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + processor}, filepath.Join(work, command)
	if _, err := output(env, "go", "build", "-trimpath", "-ldflags=-s -w -X main.version="+r.version, "-o", binary, "./cmd/selfrepair"); err != nil {
		return err
	}
	name := fmt.Sprintf("selfrepair-%s-%s", r.version, target)
	p, err := readProgram(env, binary)
	if err != nil {
		return err
	}
	files := maps.Clone(r.shared)
	files[p.name], files[noticesFile] = p.code, p.notices
	err = errors.Join(writeArchive(r.path(name+format), name, files), r.writeCarrier(target, p), r.writeWheel(target, p))
	if err == nil && r.vsix {
		platform := nodePlatform(target)
		_, err = output(nil, "node", extension+"/scripts/package.mjs", "--target", platform, "--server", binary,
			"--out", r.path(fmt.Sprintf("selfrepair-%s-%s.vsix", r.version, platform)))
	}
	return err
}

// path notes a file of the release, and returns where it goes.
func (r *release) path(name string) string {
	fmt.Println(name)
	r.made = append(r.made, name)
	return filepath.Join(r.out, name)
}

func (r *release) writeSums() error {
	var sums []byte
	for _, name := range r.made {
		data, err := os.ReadFile(filepath.Join(r.out, name))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return os.WriteFile(r.path("SHA256SUMS"), sums, 0o666)
}

func output(env []string, args ...string) ([]byte, error) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(args, " "), err)
	}
	return out, nil
}
