package java

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"selfrepair/agent/internal/check"
)

// moduleFolders lists the project's folders that have a pom.xml, at and under the check's.
func moduleFolders(s *check.Session) (dirs []string) {
	for _, file := range s.Tree.Paths() {
		if path.Base(file) == "pom.xml" && (s.Check.Dir == "." || strings.HasPrefix(file, s.Check.Dir+"/")) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	return dirs
}

// dropStaleClasses removes the classes of each module whose inputs have changed.
// Maven goes by file times, keeps the classes and resources of deleted files,
// and can miss a constant that was copied from another module.
func dropStaleClasses(s *check.Session) error {
	stamps := s.Scratch("maven")
	for dir, inputs := range fingerprints(s) {
		target := path.Join(dir, "target")
		// A link would lead Maven to the user's own build folder.
		if f, _ := s.Tree.Stat(target); f.Link != "" {
			if err := s.Copy.Remove(target); err != nil {
				return err
			}
		}
		stamp := filepath.Join(stamps, fmt.Sprintf("%x", sha256.Sum256([]byte(dir))))
		if last, _ := check.ReadReport(stamp); last == inputs {
			continue
		}
		for _, made := range []string{"classes", "test-classes", "maven-status"} {
			if err := s.Copy.Remove(path.Join(target, made)); err != nil {
				return err
			}
		}
		if err := errors.Join(os.RemoveAll(stamp), os.WriteFile(stamp, []byte(inputs), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// fingerprints sums up, for each module, its own sources and those of the modules that its pom.xml names.
func fingerprints(s *check.Session) map[string]string {
	own, texts, tags := map[string][]byte{}, map[string]string{}, map[string]string{}
	for _, dir := range moduleFolders(s) {
		texts[dir] = s.Text(path.Join(dir, "pom.xml"))
		tags[dir] = ">" + strings.TrimSpace(parsePOM(texts[dir]).Artifact) + "</artifactId>"
	}
	for _, file := range s.Tree.Paths() {
		dir := path.Dir(file)
		for tags[dir] == "" && dir != "." {
			dir = path.Dir(dir)
		}
		sum := sha256.Sum256(fmt.Append(own[dir], file, s.Tree.Hash(file)))
		own[dir] = sum[:]
	}
	dirs, all := slices.Sorted(maps.Keys(texts)), map[string]string{}
	for _, dir := range dirs {
		inputs, sum := []string{dir}, sha256.New()
		for i := 0; i < len(inputs); i++ {
			sum.Write(own[inputs[i]])
			for _, other := range dirs {
				if !slices.Contains(inputs, other) && strings.Contains(texts[inputs[i]], tags[other]) {
					inputs = append(inputs, other)
				}
			}
		}
		all[dir] = fmt.Sprintf("%x", sum.Sum(nil))
	}
	return all
}
