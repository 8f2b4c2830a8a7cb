package secret

import (
	"iter"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

const quotes = "\"'`"

// longest bounds a value, so that a text of one endless line is still read in linear time.
const longest = 4096

// A Span is a range of bytes.
type Span struct{ Start, End int }

// A setting is a name and its value, as a dotenv file, YAML, JSON, a query or a connection string writes them.
type setting struct {
	name string
	// from is where the name starts.
	from int
	Span
	quoted bool
}

func inName(r rune) bool {
	return r == '_' || r == '-' || r == '.' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func upTo(text, stops string) string {
	if i := strings.IndexAny(text, stops); i >= 0 {
		return text[:i]
	}
	return text
}

// upToQuote is upTo for a quote that no backslash escapes.
func upToQuote(text string, quote byte) string {
	for i := 0; i < len(text); i++ {
		if text[i] == quote {
			return text[:i]
		}
		if text[i] == '\\' {
			i++
		}
	}
	return upTo(text, string(quote))
}

// settings yields those of a text whose names are wanted. A bare value ends with its word, or with
// wholeLines, if its name begins the line, there too.
func settings(text string, wanted func(name string) bool, wholeLines bool) iter.Seq[setting] {
	return func(yield func(setting) bool) {
		for at := range len(text) {
			if text[at] != '=' && text[at] != ':' {
				continue
			}
			before := strings.TrimRight(text[:at], " \t\\"+quotes)
			indent := strings.TrimRightFunc(before, inName)
			s := setting{name: before[len(indent):], from: len(indent)}
			if s.name == "" || !wanted(s.name) {
				continue
			}
			rest := text[at+1 : min(at+longest, len(text))]
			// In ${NAME:-value}, the value is a default.
			if strings.HasSuffix(indent, "${") {
				value := strings.TrimLeft(rest, "-=")
				s.Start, s.quoted = at+1+len(rest)-len(value), true
				s.End = s.Start + len(upTo(value, "}\r\n"))
				if !strings.HasPrefix(rest, "?") && !yield(s) {
					return
				}
				continue
			}
			value := strings.TrimLeft(strings.TrimLeft(rest, "=>"), " \t")
			s.Start = at + 1 + len(rest) - len(value)
			s.quoted = value != "" && strings.Contains(quotes, value[:1])
			indent = strings.TrimSuffix(strings.TrimRight(indent, " \t-"), "export")
			switch {
			case s.quoted:
				s.Start++
				value = upToQuote(upTo(value[1:], "\r\n"), value[0])
			case wholeLines && (indent == "" || strings.HasSuffix(indent, "\n")):
				value, _, _ = strings.Cut(upTo(value, "\r\n"), " #")
				value = strings.TrimSpace(value)
			default:
				value = upTo(value, " \t\r\n;&,)\\"+quotes)
			}
			s.End = s.Start + len(value)
			if !yield(s) {
				return
			}
		}
	}
}

// pairs are the ways to bind a value with no "=" or ":" between it and its name, each with those two as its groups.
var pairs = []struct {
	// Every match has the mark, which spares most texts the pattern.
	mark    string
	pattern *regexp.Regexp
}{
	{"</", regexp.MustCompile(`<([\w.-]+)>([^<\r\n]+)</`)},
	{"value", regexp.MustCompile(`(?:name|key)"?[:=] ?"?([\w.-]+)"?,?\s+"?value"?[:=] ?["']?([^"'\r\n]+)`)},
	{"ENV ", regexp.MustCompile(`(?m)^ENV (\w+) +["']?([^"'\s]+)`)},
}

// paired yields the settings of an XML element, of an entry with a name and a value, and of a Dockerfile.
func paired(text string) iter.Seq[setting] {
	return func(yield func(setting) bool) {
		for _, pair := range pairs {
			if !strings.Contains(text, pair.mark) {
				continue
			}
			for _, at := range pair.pattern.FindAllStringSubmatchIndex(text, -1) {
				if !yield(setting{name: text[at[2]:at[3]], from: at[2], Span: Span{at[4], at[5]}}) {
					return
				}
			}
		}
	}
}

func hinting(name string) bool { return HintOf(name) != Silent }

// passwords yields where the addresses in a text have their passwords.
func passwords(text string) iter.Seq[Span] {
	const stops = " \t\r\n<>" + quotes
	return func(yield func(Span) bool) {
		for start := 0; start < len(text); {
			word := upTo(text[start:min(start+longest, len(text))], stops)
			// Addresses may stand in a list.
			if _, rest, _ := strings.Cut(word, "://"); strings.Contains(rest, "://") {
				comma := strings.LastIndexAny(rest[:strings.Index(rest, "://")], ",;=")
				if comma >= 0 {
					word = word[:len(word)-len(rest)+comma]
				}
			}
			if at, ok := password(word); ok && !yield(Span{start + at.Start, start + at.End}) {
				return
			}
			start += len(word) + 1
		}
	}
}

func password(word string) (Span, bool) {
	if !strings.Contains(word, "@") {
		return Span{}, false
	}
	_, address, isURL := strings.Cut(word, "://")
	if !isURL && !strings.Contains(word, "@tcp(") {
		return Span{}, false
	} else if !isURL {
		address = word // MySQL's drivers write no scheme
	}
	start := len(word) - len(address)
	// What does not parse, such as a password with a bare "#", is taken to reach as far as it can.
	if parsed, err := url.Parse("//" + address); err == nil && parsed.User == nil {
		return Span{}, false
	} else if err == nil {
		address = upTo(address, "/?#")
	}
	end := strings.LastIndexByte(address, '@')
	if end < 0 {
		return Span{}, false
	}
	user, pass, paired := strings.Cut(address[:end], ":")
	if !paired {
		return Span{start, start + end}, len(user) >= 16 && Random(user) // a token may stand in the user's place
	}
	return Span{start + len(user) + 1, start + end}, pass != "" && !reference.MatchString(pass)
}
