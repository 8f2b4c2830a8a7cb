package hook

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"selfrepair/internal/config"
	"selfrepair/internal/problem"
	"selfrepair/internal/safefile"
)

// A memory is how an agent's last turn in a project ended. Losing it costs one more check and one more message.
type memory struct {
	Session string `json:"session"`
	// Files is the project's fingerprint, and Problems are the sorted names of those left, of which it was told.
	Files    string   `json:"files"`
	Problems []string `json:"problems"`
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// names stay the same when lines shift, and hold no text of the project.
func names(problems []problem.Problem) (all []string) {
	for _, p := range problems {
		all = append(all, digest(p.Check, p.Path, p.Test, p.Message))
	}
	slices.Sort(all)
	return all
}

func (m memory) lacksAny(problems []string) bool {
	return slices.ContainsFunc(problems, func(name string) bool {
		_, known := slices.BinarySearch(m.Problems, name)
		return !known
	})
}

func (a Agent) memoryFile(root string) string {
	dirs, _ := config.UserDirs() // the project could not have been opened without them
	return filepath.Join(dirs.Cache, "turns", digest(a.Name, root)+".json")
}

func (a Agent) recall(root, session string) (m memory) {
	data, err := safefile.Read(a.memoryFile(root))
	if err != nil || json.Unmarshal(data, &m) != nil || session == "" || m.Session != session {
		return memory{}
	}
	return m
}

func (a Agent) remember(root string, m memory) {
	data, _ := json.Marshal(m)
	_ = safefile.Write(a.memoryFile(root), data)
}
