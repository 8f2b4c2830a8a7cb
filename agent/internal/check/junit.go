package check

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// A TestCase is the result of one test, from any runner.
type TestCase struct {
	// Unit is the file, class or target that holds the test.
	Unit, Name string
	Status     problem.Status
	// Message says why it failed, and Detail has the trace.
	Message, Detail string
	// File and Line are where the test is defined, if the runner says so.
	File string
	Line int
}

// AddTest records a test, and makes a problem of a failure. It is placed at the
// first of the project's lines that the trace names, or else at the test.
func (f *Findings) AddTest(s *Session, t TestCase) {
	if f.Tests == nil {
		f.Tests = &problem.TestCounts{}
	}
	f.Record(problem.Test, t.Unit, t.Name, t.Status)
	if t.Status == problem.Skipped {
		f.Tests.TestsSkipped++
		return
	}
	f.Record(problem.Test, t.Unit, "", t.Status)
	if f.Tests.TestsRun++; t.Status != problem.Failed {
		return
	}
	detail := s.ToUserPaths(lines.Plain(lines.Clip(t.Detail, 32<<10)))
	message := strings.TrimSpace(s.ToUserPaths(lines.Plain(cmp.Or(t.Message, lines.First(detail), "failed"))))
	p := problem.Problem{Unit: t.Unit, Test: t.Name, Stage: problem.Test, Code: "test", Detail: detail, Message: t.Name + ": " + lines.Clip(message, 1000)}
	places := s.Places(detail)
	if file, ok := s.Find(t.File); ok && t.File != "" {
		places = append(places, problem.Place{Path: file, Line: max(t.Line, 1)})
	}
	if len(places) > 0 {
		p.Path, p.Related = places[0].Path, places[1:]
		p.SetPosition(s.Text(p.Path), places[0].Line, 0)
	}
	f.Add(p)
}

// traced matches a place in the traces of the usual runtimes. An absolute path may have spaces.
var traced = regexp.MustCompile(`File "([^"\n]+)", line (\d+)|(?:file://)?((?:\b[A-Za-z]:\\|\B/)[^:\n()"']+\.\w+|[^\s:()"'\[\]]+\.\w+):(\d+)`)

// Places returns the first few lines of the project that a trace names, in its order.
func (s *Session) Places(trace string) (places []problem.Place) {
	for _, m := range traced.FindAllStringSubmatch(trace, 200) {
		name := cmp.Or(m[1], m[3])
		if decoded, err := url.PathUnescape(name); err == nil && strings.HasPrefix(m[0], "file://") {
			name = decoded
		}
		file, ok := s.Find(name)
		line, _ := strconv.Atoi(cmp.Or(m[2], m[4]))
		if place := (problem.Place{Path: file, Line: line}); ok && len(places) < 6 && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places
}

type junitSuite struct {
	Name   string       `xml:"name,attr"`
	File   string       `xml:"file,attr"`
	Suites []junitSuite `xml:"testsuite"`
	Cases  []struct {
		Name     string      `xml:"name,attr"`
		Class    string      `xml:"classname,attr"`
		File     string      `xml:"file,attr"`
		Line     string      `xml:"line,attr"`
		Status   string      `xml:"status,attr"`
		Failures []junitNote `xml:"failure"`
		Errors   []junitNote `xml:"error"`
		Skipped  *junitNote  `xml:"skipped"`
		Out      string      `xml:"system-out"`
	} `xml:"testcase"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// declaredCharset leaves out UTF-16, which a declaration that can be read as ASCII only claims.
var declaredCharset = regexp.MustCompile(`^<\?xml[^>]* encoding=["']([^"'Uu][^"']*)`)

// ParseJUnit returns the tests of a JUnit XML report.
func ParseJUnit(report string) ([]TestCase, error) {
	report = report[max(strings.IndexByte(report, '<'), 0):]
	if m := declaredCharset.FindStringSubmatch(report); m != nil {
		if encoding, _ := charset.Lookup(m[1]); encoding != nil {
			report, _ = encoding.NewDecoder().String(report) // what it cannot decode, it replaces
		}
	}
	// Runners copy a test's output into the report, with characters that XML does not allow.
	// They can be taken out only once it is decoded, so the decoder is left nothing to convert.
	decoder := xml.NewDecoder(strings.NewReader(lines.Plain(report)))
	decoder.Strict, decoder.CharsetReader = false, func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var root struct {
		XMLName xml.Name
		junitSuite
	}
	if err := decoder.Decode(&root); err != nil || !strings.HasPrefix(root.XMLName.Local, "testsuite") {
		return nil, fmt.Errorf("its report is not JUnit XML (%w)", cmp.Or(err, errors.New("no test suite")))
	}
	return root.tests(), nil
}

func (suite junitSuite) tests() (tests []TestCase) {
	for _, c := range suite.Cases {
		t := TestCase{Unit: cmp.Or(c.Class, suite.Name), Name: c.Name, Status: problem.Passed, File: cmp.Or(c.File, suite.File)}
		t.Line, _ = strconv.Atoi(c.Line)
		if notes := slices.Concat(c.Failures, c.Errors); len(notes) > 0 {
			t.Status, t.Message, t.Detail = problem.Failed, notes[0].Message, strings.TrimSpace(notes[0].Text+"\n"+c.Out)
		} else if c.Skipped != nil || c.Status == "disabled" || c.Status == "notrun" {
			t.Status = problem.Skipped
		}
		tests = append(tests, t)
	}
	for _, inner := range suite.Suites {
		tests = append(tests, inner.tests()...)
	}
	return tests
}

// ReadJUnit adds the tests of a JUnit XML report. One that failed fails the check, whatever the exit status.
func ReadJUnit(s *Session, report string, found *Findings) error {
	tests, err := ParseJUnit(report)
	for _, t := range tests {
		found.Failed = found.Failed || t.Status == problem.Failed
		found.AddTest(s, t)
	}
	return err
}
