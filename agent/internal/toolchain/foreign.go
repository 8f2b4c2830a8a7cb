package toolchain

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"selfrepair/internal/ignore"
	"selfrepair/internal/safefile"
)

var (
	// specFile is the name of a test that testData leaves in doubt.
	specFile = regexp.MustCompile(`[._]spec\.\w+$`)
	// opensFixtures finds a relative path to a folder of that name.
	opensFixtures = regexp.MustCompile("[\"'`](\\.\\.?/)*fixtures[\"'`/]")
)

// Foreign reports whether what lies in dir, a folder under root, is somebody else's code or the data of tests.
func Foreign(root, dir string) bool {
	name := filepath.Base(dir)
	return dir != root && (slices.Contains([]string{"vendor", "third_party", "testdata"}, name) ||
		name == "fixtures" && servesTests(root, dir))
}

// servesTests reports whether a folder of fixtures lies among tests, or one beside it opens it.
func servesTests(root, fixtures string) (found bool) {
	ofTests := func(file string) bool {
		rel := filepath.ToSlash(strings.TrimPrefix(file, root))
		return testData.MatchString(rel) || specFile.MatchString(path.Base(rel))
	}
	if ofTests(fixtures) {
		return true
	}
	parent := filepath.Dir(fixtures)
	ignore.Walk(parent, ignore.At(root, parent), func(dir string, files []string) bool {
		found = found || dir != fixtures && slices.ContainsFunc(files, func(name string) bool {
			if !ofTests(filepath.Join(dir, name)) {
				return false
			}
			text, _ := safefile.Read(filepath.Join(dir, name))
			return opensFixtures.Match(text)
		})
		return !found && dir != fixtures
	})
	return found
}
