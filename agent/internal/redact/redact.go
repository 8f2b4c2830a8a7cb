// Package redact knows what a run must keep from the model and from its record.
//
// Secret files and the environment are read at the start. Source is read only as far as a text could quote it:
// the files that the checks name, and all of it once the project's code has printed something or a model listens.
package redact

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
	"selfrepair/internal/safefile"
	"selfrepair/internal/secret"
)

// maxSecretFiles and maxSecretSize bound the reading of secret files for their values.
const (
	maxSecretFiles = 1000
	maxSecretSize  = 64 << 10
)

// Secrets are the values and the files that a run withholds. They belong to the run's goroutine.
type Secrets struct {
	// mu keeps Notice and Redact apart, since a slow check is reported from a goroutine of its own.
	mu sync.Mutex

	known      secret.Known
	toolchains toolchain.Set
	checks     []check.Check
	// files are the contents of secret files, whatever else they are named.
	files map[shadow.Hash]bool
	// targets are what secret files link to, and what checks take variables from.
	targets []string
	// outside are the texts of the secret files that no tree has.
	outside []string
	exclude ignore.Rules

	// thorough is set once a text may quote any file.
	thorough bool
	*project
}

// New knows the secrets in the environment, the process's own and the checks', and in the
// secret files of the project's folder and of those above it in its repository.
func New(root string, settings config.Settings, checks []check.Check, toolchains toolchain.Set) *Secrets {
	s := &Secrets{toolchains: toolchains, checks: checks,
		files: map[shadow.Hash]bool{}, exclude: ignore.Patterns(settings.Repair.Exclude)}
	for _, name := range settings.Model.KeyVariables() {
		if key := strings.TrimSpace(os.Getenv(name)); len(key) >= secret.ShortestKey {
			s.known.Add("", key)
		}
	}
	for _, value := range settings.Model.Headers.Secrets() {
		if len(value) >= secret.ShortestKey {
			s.known.Add("", value)
		}
	}
	for _, variable := range os.Environ() {
		s.known.AddPrivate(variable)
	}
	for _, c := range checks {
		for name, value := range c.Settings.Env {
			s.known.AddPrivate(name + "=" + value)
		}
		if file := filepath.ToSlash(c.Settings.EnvFile); file != "" {
			s.targets = append(s.targets, path.Clean(file))
			s.readOutside(toolchain.Absolute(root, file))
		}
	}
	folders := []string{root}
	if _, ok := ignore.Repository(root); ok {
		folders = toolchain.InRepository(root)
	}
	for _, dir := range folders {
		entries, _ := os.ReadDir(dir) // a check could not read it either
		for _, e := range entries {
			if secret.File(e.Name()) {
				s.readOutside(filepath.Join(dir, e.Name()))
			}
		}
	}
	return s
}

func (s *Secrets) readOutside(file string) {
	if data, _ := safefile.Read(file); len(data) <= maxSecretSize && len(s.outside) < maxSecretFiles {
		s.outside = append(s.outside, string(data))
		s.known.AddFile(string(data))
	}
}

// Learn reads the secret files of a tree, which from now on is the project.
func (s *Secrets) Learn(tree *shadow.Tree) {
	s.project = &project{tree: tree, studied: map[string]bool{}}
	read := 0
	for name, f := range tree.Files() {
		if read == maxSecretFiles || !secret.File(name) {
			continue
		}
		read++
		if f.Link != "" {
			name = tree.Target(name)
			s.targets = append(s.targets, name)
			f, _ = tree.Stat(name)
		}
		if f.Size > 0 && f.Size <= maxSecretSize {
			text, _ := tree.Read(name)
			s.files[f.Hash] = strings.TrimSpace(text) != ""
			s.known.AddFile(text)
		}
	}
}

// Notice prepares for the texts that come of a check: its log, and the diff of the patch that it checked.
func (s *Secrets) Notice(checked patch.Patch, report *problem.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range checked {
		s.Study(c.Path)
	}
	for _, p := range report.Problems {
		// A compiler names a file. What names none may come from a script of the build, which can print anything.
		if p.Path == "" && !p.NotRun {
			s.BeThorough()
		}
		s.Study(p.Path)
		for _, place := range p.Related {
			s.Study(place.Path)
		}
	}
	for _, result := range report.Checks {
		if result.Status == problem.Failed && check.RunsCode(s.checks, result.Name) {
			s.BeThorough()
		}
	}
}

// BeThorough prepares for texts that may quote any file of the project.
func (s *Secrets) BeThorough() { s.thorough = true }

// Known returns the secrets that are known by heart. For nil it knows none.
func (s *Secrets) Known() *secret.Known {
	if s == nil {
		return nil
	}
	if s.thorough && s.project != nil && s.data == nil {
		s.survey()
	}
	return &s.known
}

// Redact takes the secrets out of a log or a message, and what it repeats of files that are withheld.
func (s *Secrets) Redact(text string) string {
	if s == nil || text == "" {
		return secret.Redact(text)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.Known()
	s.studyNeighbours(text)
	text = known.Log(text)
	if s.project == nil {
		return text
	}
	return secret.Blank(text, s.data.quotations(text, s.public))
}

// Why says why the model may not see a file of a tree, or returns "".
func (s *Secrets) Why(tree *shadow.Tree, file string) string {
	switch f, exists := tree.Stat(file); {
	case secret.File(file) || slices.Contains(s.targets, file) || exists && s.files[f.Hash]:
		return "may hold secrets"
	case s.exclude.Cover(file):
		return "is kept from the model by repair.exclude"
	}
	return ""
}
