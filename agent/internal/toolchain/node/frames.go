package node

import (
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

// A mark is an underlined piece of one line of a code frame.
type mark struct {
	line int
	// source is the line as the tool quotes it, which has before and then text.
	source, before, text string
}

var (
	quotedLine = regexp.MustCompile(`^[ >]*(\d+) *[|│]`)
	// underlines is a line with nothing else after its gutter.
	underlines = regexp.MustCompile(`^( *[|│:·])?[ \^~─┬|│]+$`)
	stroke     = regexp.MustCompile(`[\^~─┬|│]+`)
)

// marksIn returns the marks of the code frames in some output.
func marksIn(output string) (marks []mark) {
	all := strings.Split(strings.ReplaceAll(output, "\t", " "), "\n")
	for i := 1; i < len(all); i++ {
		quote, under := all[i-1], all[i]
		label, gutter := quotedLine.FindStringSubmatch(quote), underlines.FindStringSubmatch(under)
		if label == nil || gutter == nil {
			continue
		}
		above := func(offset int) int {
			return max(lines.Offset(quote, 1, utf8.RuneCountInString(under[:offset])+1, lines.Cells), len(label[0]))
		}
		for _, at := range stroke.FindAllStringIndex(under, 8) {
			if at[0] >= len(gutter[1]) {
				start, end := above(at[0]), above(at[1])
				marks = append(marks, mark{number(label[1]), quote[len(label[0]):], quote[len(label[0]):start], quote[start:end]})
			}
		}
	}
	return marks
}

// placeOnMark moves p from where its heading puts it to what its frame marks. Headings count columns in many ways, and
// count the lines of a component's script, or of compiled code. It leaves the start of one that is not rough.
func placeOnMark(p *problem.Problem, text string, marks []mark, rough bool) {
	if len(marks) == 0 {
		return
	}
	for _, m := range marks {
		if start, end, ok := m.in(text); ok && start == p.Start {
			placeOn(p, text, start, end)
			return
		}
	}
	m := marks[0]
	start, end, ok := m.in(text)
	if !ok {
		start, end, ok = m.search(text)
	} else if m.line == p.Line && !rough && utf8.RuneCountInString(m.before) != len(m.before) {
		return // tools do not agree on how wide those characters are
	}
	if ok {
		placeOn(p, text, start, end)
	}
}

// placeInStyles places p on the one line of the project's styles that a frame marks. Their minifier names no file.
func placeInStyles(s *check.Session, p *problem.Problem, marks []mark) bool {
	if len(marks) == 0 {
		return false
	}
	m, places := marks[0], []problem.Place(nil)
	for _, file := range s.Files() {
		if f, _ := s.Tree.Stat(file); f.Ignored || path.Ext(file) != ".css" && !isComponent(file) {
			continue
		}
		for i, line := range lines.Split(s.Text(file)) {
			if squeezed(line) == squeezed(m.source) {
				places = append(places, problem.Place{Path: file, Line: i + 1})
			}
		}
	}
	if len(places) == 1 {
		p.Path, m.line = places[0].Path, places[0].Line
		start, end, _ := m.in(s.Text(p.Path))
		placeOn(p, s.Text(p.Path), start, end)
	}
	return len(places) == 1
}

// placeOn places p on a range. A lone caret only says where a word starts.
func placeOn(p *problem.Problem, text string, start, end int) {
	if p.SetRange(text, start, end); end-start <= 1 {
		p.SetPosition(text, p.Line, p.Column)
	}
}

// squeezed is a line without its spaces, which frames do not keep.
func squeezed(text string) string {
	return strings.Join(strings.Fields(strings.TrimPrefix(text, lines.BOM)), "")
}

// in returns the mark's range in a text that has the quoted line, but for its spaces and tabs.
func (m mark) in(text string) (start, end int, ok bool) {
	from, to := lines.Span(text, m.line)
	if m.line == 0 || squeezed(text[from:to]) != squeezed(m.source) {
		return 0, 0, false
	}
	from = to - len(strings.TrimPrefix(text[from:to], lines.BOM))
	// after returns the offset that has some bytes other than spaces before it.
	after := func(count int) int {
		for i, r := range text[from:to] {
			if count <= 0 {
				return from + i
			} else if !unicode.IsSpace(r) {
				count -= utf8.RuneLen(r)
			}
		}
		return to
	}
	start, end = after(len(squeezed(m.before))), after(len(squeezed(m.before+m.text)))
	start = to - len(strings.TrimLeftFunc(text[start:to], unicode.IsSpace))
	return start, max(start, end), true
}

var frameWord = regexp.MustCompile(`[\pL\d_$]+`)

// search finds the marked name or string in the line of a text that is most like the quoted one.
func (m mark) search(text string) (start, end int, ok bool) {
	pattern := `\b` + regexp.QuoteMeta(m.text) + `\b`
	if inner := strings.Trim(m.text, `"'`); inner != m.text {
		pattern = `["']` + regexp.QuoteMeta(inner) + `["']`
	}
	marked, err := regexp.Compile(pattern)
	if err != nil || len(m.text) < 2 {
		return 0, 0, false
	}
	best, words := -1, frameWord.FindAllString(m.source, 20)
	for _, at := range marked.FindAllStringIndex(text, 100) {
		line, shared := lines.Text(text, lines.Of(text, at[0])), 0
		for _, w := range words {
			if strings.Contains(line, w) {
				shared++
			}
		}
		if shared > best {
			best, start, end = shared, at[0], at[1]
		}
	}
	return start, end, best >= 0
}
