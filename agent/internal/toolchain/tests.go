package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/memo"
)

var (
	// testData matches what tests of any language compare against, and the folders that are theirs alone.
	testData = regexp.MustCompile(`(^|/)(testdata|test-data|test_data|__tests__|__snapshots__|__mocks__|tests?)/|` +
		`\.(golden|snap|expected)(\.\w+)?$|(^|/)(test_[^/]*|[^/]*[._]test\.\w+)$`)
	// doubtful finds a name that tests often have, and source too: a folder's, or the end of a file's.
	doubtful = regexp.MustCompile(`(?:^|/)(spec|fixtures)/|([^/]*[._]spec)\.\w+$`)
)

// IsTest reports whether a file is named as a test, a helper of tests or data that they expect.
// Whoever refuses or skips a file asks IsTestIn.
func (s Set) IsTest(file string) bool { return s.Language(file).namedAsTest(file) }

func (l *Language) namedAsTest(file string) bool {
	return l.surelyTest(file) || doubtful.MatchString(file) && !Matches(l.Product, file)
}

func (l *Language) surelyTest(file string) bool {
	return (Matches(l.TestFile, file) || testData.MatchString(file)) && !Matches(l.Product, file)
}

// IsTestIn is IsTest, less the code that a project shows to be its source. It goes by
// the user's files, so that no patch can turn a helper into source by importing it.
func (s Set) IsTestIn(project *shadow.Snapshot, file string) bool {
	return s.Language(file).IsTestIn(project, file)
}

// IsTestIn is that of a Set, for a file in this language.
func (l *Language) IsTestIn(project *shadow.Snapshot, file string) bool {
	if l.surelyTest(file) || !l.namedAsTest(file) || !slices.Contains(l.Extensions, path.Ext(file)) {
		return l.namedAsTest(file)
	}
	m := doubtful.FindStringSubmatch(file)
	name, dir := m[1]+m[2], path.Dir(file)
	u := surveyOf(reading{project, l})
	inFolder := func(test string) bool { return m[1] != "" && strings.Contains("/"+test, "/"+name+"/") }
	besideIt := func(test string) bool {
		return path.Dir(test) == dir && l.surelyTest(test) && (l.ByFolder || subject(test) == subject(file))
	}
	switch {
	case u.imported[name] || u.imported[path.Base(file)]:
		return false
	case slices.Contains(u.tests, file):
		return true
	case !u.hasProduct || slices.ContainsFunc(u.tests, besideIt):
		return false
	}
	// What is left is a helper, if there are tests for it to help.
	return slices.ContainsFunc(u.tests, inFolder) || name == "fixtures" && u.usesFixtures
}

var testAffix = regexp.MustCompile(`^test[-_]|[-_.]?(?i:tests?|spec)$`)

// subject is the name of a file without its extension, and without what makes it a test's.
func subject(file string) string {
	return testAffix.ReplaceAllString(strings.TrimSuffix(path.Base(file), path.Ext(file)), "")
}

type reading struct {
	project  *shadow.Snapshot
	language *Language
}

// A survey is what the files of one language, whose roles are not in doubt, say of the others.
type survey struct {
	tests      []string
	hasProduct bool
	// usesFixtures is set if tests or their settings speak of fixtures.
	usesFixtures bool
	// imported are the words and the files in the product's imports.
	imported map[string]bool
}

var surveyOf = memo.Recent(func(r reading) *survey {
	l, tree := r.language, r.project.With(nil)
	u := &survey{imported: map[string]bool{}}
	for _, file := range tree.Paths() {
		if !slices.Contains(l.Extensions, path.Ext(file)) || Vendored(file) {
			continue
		}
		switch text, _ := tree.Read(file); {
		case l.surelyTest(file), l.namedAsTest(file) && Matches(l.TestCode, text):
			u.tests = append(u.tests, file)
			u.mention(text)
		case Matches(l.Settings, file):
			u.mention(text)
		case !l.namedAsTest(file):
			u.hasProduct = true
			u.readProduct(l, text)
		}
	}
	return u
})

func (u *survey) mention(text string) {
	u.usesFixtures = u.usesFixtures || strings.Contains(text, "fixtures")
}

func (u *survey) readProduct(l *Language, text string) {
	tests, at := l.TestsIn(text), 0
	for line := range strings.Lines(text) {
		code := strings.TrimRight(line, "\r\n")
		if tests.Touch(at, at+len(code)) {
			u.mention(code)
		} else if Matches(l.Import, code) || Matches(l.Submodule, code) {
			for word := range strings.FieldsFuncSeq(code, func(r rune) bool { return !lex.IsName(r) }) {
				u.imported[word] = true
			}
			aroundFile := func(r rune) bool { return strings.ContainsRune(`"'<>/ `, r) }
			for name := range strings.FieldsFuncSeq(code, aroundFile) {
				u.imported[name] = true
			}
		}
		at += len(line)
	}
}
