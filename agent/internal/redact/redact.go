// Package redact knows what a run must keep from the model and from its record.
package redact

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/config"
	"selfrepair/internal/ignore"
	"selfrepair/internal/safefile"
	"selfrepair/internal/secret"
)

// maxSecretFiles and maxSecretSize bound the reading of secret files for their values.
const (
	maxSecretFiles = 100
	maxSecretSize  = 64 << 10
)

// Secrets are the values and the files that a run withholds.
type Secrets struct {
	// values are secrets that are known by heart, and files the contents of secret files, whatever else they are named.
	values []string
	files  map[shadow.Hash]bool
	// targets are what secret files link to, and what checks take variables from.
	targets []string
	exclude ignore.Rules
}

// New knows the secrets in the environment, the process's own and the checks'.
func New(root string, settings config.Settings, checks []check.Check) *Secrets {
	s := &Secrets{files: map[shadow.Hash]bool{}, exclude: ignore.Patterns(settings.Repair.Exclude)}
	for _, name := range settings.Model.KeyVariables() {
		s.values = append(s.values, strings.TrimSpace(os.Getenv(name)))
	}
	variables := os.Environ()
	for _, c := range checks {
		for name, value := range c.Settings.Env {
			variables = append(variables, name+"="+value)
		}
		if file := filepath.ToSlash(c.Settings.EnvFile); file != "" {
			data, _ := safefile.Read(filepath.Join(root, file)) // the check says so if it cannot
			variables, s.targets = append(variables, string(data)), append(s.targets, path.Clean(file))
		}
	}
	for _, text := range variables {
		s.values = append(s.values, secret.Values(text)...)
	}
	return s
}

// Values are the secrets that are known by heart.
func (s *Secrets) Values() []string { return s.values }

// Redact takes the secrets out of a text.
func (s *Secrets) Redact(text string) string { return secret.Redact(text, s.values...) }

// Learn reads the secret files of a tree.
func (s *Secrets) Learn(tree *shadow.Tree) {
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
			s.files[f.Hash], s.values = strings.TrimSpace(text) != "", append(s.values, secret.Values(text)...)
		}
	}
	// The longer goes first, in case one holds another.
	slices.SortFunc(s.values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.values = slices.Compact(s.values)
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
