package agent

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/ignore"
	"selfrepair/internal/safefile"
	"selfrepair/internal/secret"
)

// maxSecretFiles and maxSecretSize bound the reading of secret files for their values.
const (
	maxSecretFiles = 100
	maxSecretSize  = 64 << 10
)

// withheld is what a run keeps from the model, and its values from the record too.
type withheld struct {
	// values are secrets that are known by heart, and files the contents of secret files, whatever else they are named.
	values []string
	files  map[shadow.Hash]bool
	// targets are what secret files link to, and what checks take variables from.
	targets []string
	exclude ignore.Rules
}

// newWithheld knows the secrets in the environment, the server's own and its checks'.
func (p *Project) newWithheld() withheld {
	w := withheld{files: map[shadow.Hash]bool{}, exclude: ignore.Patterns(p.settings.Repair.Exclude)}
	for _, name := range p.settings.Model.KeyVariables() {
		w.values = append(w.values, strings.TrimSpace(os.Getenv(name)))
	}
	variables := os.Environ()
	for _, c := range p.checks {
		for name, value := range c.Settings.Env {
			variables = append(variables, name+"="+value)
		}
		if file := filepath.ToSlash(c.Settings.EnvFile); file != "" {
			data, _ := safefile.Read(filepath.Join(p.root, file)) // the check says so if it cannot
			variables, w.targets = append(variables, string(data)), append(w.targets, path.Clean(file))
		}
	}
	for _, text := range variables {
		w.values = append(w.values, secret.Values(text)...)
	}
	return w
}

// Redactor returns a function that takes the project's secrets out of a text, for a door whose caller is a model.
func (p *Project) Redactor(ctx context.Context) func(string) string {
	w := p.newWithheld()
	if snap, err := p.snapshot(ctx, nil); err == nil {
		w.learn(snap.With(nil))
	}
	return w.redact
}

func (w *withheld) redact(text string) string { return secret.Redact(text, w.values...) }

// learn reads the secret files of a tree.
func (w *withheld) learn(tree *shadow.Tree) {
	read := 0
	for name, f := range tree.Files() {
		if read == maxSecretFiles || !secret.File(name) {
			continue
		}
		if read++; f.Link != "" {
			name = tree.Target(name)
			w.targets = append(w.targets, name)
			f, _ = tree.Stat(name)
		}
		if f.Size > 0 && f.Size <= maxSecretSize {
			text, _ := tree.Read(name)
			w.files[f.Hash], w.values = strings.TrimSpace(text) != "", append(w.values, secret.Values(text)...)
		}
	}
	// The longer goes first, in case one holds another.
	slices.SortFunc(w.values, func(a, b string) int { return strings.Compare(b, a) })
	w.values = slices.Compact(w.values)
}

// why says why the model may not see a file of a tree, or returns "".
func (w *withheld) why(tree *shadow.Tree, file string) string {
	switch f, exists := tree.Stat(file); {
	case secret.File(file) || slices.Contains(w.targets, file) || exists && w.files[f.Hash]:
		return "may hold secrets"
	case w.exclude.Cover(file):
		return "is kept from the model by repair.exclude"
	}
	return ""
}
