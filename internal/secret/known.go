package secret

import (
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"selfrepair/internal/lines"
)

const (
	// piece is the length from which a part of a secret is recognised anywhere in a log.
	// Beside an ellipsis, its start or its end is recognised from shortestEnd to longestEnd.
	piece       = 8
	shortestEnd = 3
	longestEnd  = 32
)

// Known are secrets that are known by heart. The zero value and nil know none.
type Known struct {
	values               map[value]bool
	pieces, heads, tails map[string]bool
}

// A value that is wordy may be in source by chance. There it is hidden only after its lead, which is
// what comes before it in the file that has it. With no lead, it comes from where no model looks.
type value struct {
	lead, text string
	wordy      bool
}

// Add learns a secret. lead is what comes before it in a file that may be shown, or else "".
func (k *Known) Add(lead, text string) {
	if harmless(text) {
		return
	}
	if k.values == nil {
		*k = Known{map[value]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	}
	v := value{lead, text, wordy(text)}
	if !v.wordy {
		v.lead = ""
	}
	k.values[v] = true
	if v.wordy && len(text) < piece {
		return
	}
	for n := shortestEnd; n <= min(len(text), longestEnd); n++ {
		k.heads[text[:n]], k.tails[text[len(text)-n:]] = true, true
	}
	for i := 0; i+piece <= min(len(text), longest); i++ {
		k.pieces[text[i:i+piece]] = true
	}
}

// AddPrivate learns the secrets in a text that no model sees, such as a dotenv file or an environment.
func (k *Known) AddPrivate(text string) {
	k.addPasswords(text, false)
	k.addPaired(text, false)
	for s := range settings(text, hinting, true) {
		if found := text[s.Start:s.End]; HintOf(s.name) == Telling || !wordy(found) || endsVaguely(s.name) {
			k.Add("", found)
		}
	}
}

// endsVaguely reports whether a name ends as SHOP_TOKEN does, and not as TOKEN_TYPE.
func endsVaguely(name string) bool {
	words := Words(name)
	return hinting(words[len(words)-1])
}

var alphanumeric = regexp.MustCompile(`[A-Za-z0-9]{10,}`)

// AddFile is AddPrivate for a secret file, in which a random value is a secret under any name.
func (k *Known) AddFile(text string) {
	k.AddPrivate(text)
	for s := range settings(text, func(string) bool { return true }, true) {
		if found := text[s.Start:s.End]; Random(found) && Random(alphanumeric.FindString(found)) {
			k.Add("", found)
		}
	}
}

// AddUnnamed learns the secrets of a withheld file that no "=" or ":" binds: the lone word of a file with a
// name such as db_password, the word after "password" in a .netrc, and the last field of a .pgpass.
func (k *Known) AddUnnamed(file, text string) {
	name, all := path.Base(file), strings.Fields(text)
	switch {
	case len(all) == 1 && hinting(name):
		k.Add("", all[0])
	case strings.HasSuffix(name, "netrc"):
		for i := 1; i < len(all); i++ {
			if all[i-1] == "password" {
				k.Add("", all[i])
			}
		}
	case strings.Contains(name, "pgpass"):
		for line := range strings.Lines(text) {
			if fields := strings.SplitN(strings.TrimSpace(line), ":", 5); len(fields) == 5 {
				k.Add("", fields[4])
			}
		}
	}
}

// AddShown learns the secrets in a text that may be shown and is no code: settings, or the inside of a string.
func (k *Known) AddShown(text string) {
	k.addPasswords(text, true)
	k.addPaired(text, true)
	for s := range settings(text, hinting, false) {
		lead, found, hint := text[s.from:s.Start], text[s.Start:s.End], HintOf(s.name)
		if strings.HasSuffix(text[:s.from], ";") && strings.EqualFold(s.name, "pwd") {
			hint = Telling // in a connection string
		}
		// In prose, as in "wrong password: try again", a colon binds nothing.
		line := strings.TrimRight(text[:s.from], " \t-"+lines.BOM)
		after := strings.TrimLeft(text[s.End:], " ")
		goesOn := strings.HasPrefix(text[s.End:], " ") && upTo(after[:min(len(after), 1)], "#\r\n") != ""
		prose := !s.quoted && strings.Contains(lead, ":") && (line != "" && !strings.HasSuffix(line, "\n") || goesOn)
		code := !s.quoted && strings.Contains(lead, " =") && call.MatchString(found)
		if hint.Marks(found) && (!prose || Random(found)) && !code {
			k.Add(lead, found)
		}
	}
}

// call is the start of a call or a lookup, in a language that is not known.
var call = regexp.MustCompile(`^[A-Za-z_$@][A-Za-z_.:]*[(\[]`)

func (k *Known) addPaired(text string, shown bool) {
	for s := range paired(text) {
		lead := ""
		if shown {
			lead = text[s.from:s.Start]
		}
		if found := strings.TrimSpace(text[s.Start:s.End]); HintOf(s.name).Marks(found) {
			k.Add(lead, found)
		}
	}
}

func (k *Known) addPasswords(text string, shown bool) {
	for at := range passwords(text) {
		lead := ""
		if shown {
			lead = ":"
		}
		k.Add(lead, text[at.Start:at.End])
		if decoded, err := url.PathUnescape(text[at.Start:at.End]); err == nil {
			k.Add(lead, decoded)
		}
	}
}

// whole returns where a text has the secrets in full.
func (k *Known) whole(text string, log bool) (found []Span) {
	if k == nil {
		return nil
	}
	for v := range k.values {
		for at := 0; ; {
			i := strings.Index(text[at:], v.text)
			if i < 0 {
				break
			}
			start := at + i
			at = start + len(v.text)
			if !v.wordy || v.meant(text[:start], text[at:], log) {
				found = append(found, Span{start, at})
			}
		}
	}
	return found
}

// meant reports whether a wordy value is the secret, between two texts.
func (v value) meant(before, after string, log bool) bool {
	left, _ := utf8.DecodeLastRuneInString(before)
	right, _ := utf8.DecodeRuneInString(after)
	joins := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	quoted := strings.ContainsRune(quotes, left) && (right == left || right == '\\')
	switch {
	case joins(left) || joins(right):
		return false
	case v.lead == "":
		return log || quoted
	}
	inPlace := strings.HasSuffix(before, v.lead) && (quoted || !strings.ContainsRune(quotes, left))
	return inPlace || log && (quoted || !strings.Contains(v.text, " ") && len(v.text) > piece || endsInDigit(v.text))
}

func endsInDigit(text string) bool { return unicode.IsDigit(rune(text[len(text)-1])) }

var ellipsis = regexp.MustCompile(`\.{3,}|…`)

// parts returns where a log has pieces of the secrets, as tools leave them that shorten or compare values.
func (k *Known) parts(log string) (found []Span) {
	if k == nil || len(k.pieces) == 0 {
		return nil
	}
	for start := 0; start+piece <= len(log); start++ {
		end := start
		for end+piece <= len(log) && k.pieces[log[end:end+piece]] {
			end++
		}
		if end == start {
			continue
		}
		// A word in a secret, such as "password", is not the secret.
		if part := strings.Trim(log[start:end-1+piece], " _.:/-"); !wordy(part) || len(part) >= 2*piece {
			found = append(found, Span{start, end - 1 + piece})
		}
		start = end
	}
	for _, dots := range ellipsis.FindAllStringIndex(log, -1) {
		for n := shortestEnd; n <= longestEnd; n++ {
			if n <= dots[0] && k.heads[log[dots[0]-n:dots[0]]] {
				found = append(found, Span{dots[0] - n, dots[0]})
			}
			if dots[1]+n <= len(log) && k.tails[log[dots[1]:dots[1]+n]] {
				found = append(found, Span{dots[1], dots[1] + n})
			}
		}
	}
	return found
}
