package agent

import (
	"os"
	"path"
	"slices"
	"strings"

	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/ignore"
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
	// targets are what secret files link to.
	targets []string
	exclude ignore.Rules
}

func newWithheld(keyVariables, exclude []string) withheld {
	w := withheld{values: secret.Values(strings.Join(os.Environ(), "\n")), files: map[shadow.Hash]bool{}, exclude: ignore.Patterns(exclude)}
	for _, name := range keyVariables {
		w.values = append(w.values, strings.TrimSpace(os.Getenv(name)))
	}
	return w
}

// learn reads the secret files of a tree, and those that checks take variables from.
func (w *withheld) learn(tree *shadow.Tree, envFiles []string) {
	read := 0
	for name, f := range tree.Files() {
		if read == maxSecretFiles || !secret.File(name) && !slices.Contains(envFiles, name) {
			continue
		}
		if read++; f.Link != "" {
			name = path.Join(path.Dir(name), f.Link)
			if path.IsAbs(f.Link) {
				name = strings.TrimPrefix(f.Link, tree.Root()+"/")
			}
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
