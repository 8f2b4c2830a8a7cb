package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Hint is how much a name says of the value that is bound to it.
type Hint int

// The hints. A name such as token or passwordField is Vague: only a value that looks Random is a secret under it.
const (
	Silent Hint = iota
	Vague
	Telling
)

var (
	tellingWords = strings.Fields("password passwd passphrase secret apikey apitoken secretkey privatekey accesskey " +
		"authtoken accesstoken dbpass")
	// variants may follow a name, and leave its meaning as it is.
	variants = strings.Fields("prod production dev staging local test base value default old new")
	// vagueWords have other meanings in code, unless one of the qualifiers comes before them.
	vagueWords = strings.Fields("key token pass pwd pw salt credential credentials passwords secrets webhook dsn " +
		"auth authorization")
	qualifiers = strings.Fields("api access auth secret private signing encryption master refresh bearer bot " +
		"db database mysql pg postgres redis smtp mail ftp admin root user")
	placeholders = strings.Fields("true false none null undefined localhost 127.0.0.1 0.0.0.0 string test testing " +
		"example changeme password secret token admin root user guest postgres mysql redis " +
		"development production placeholder dummy")
)

// Words splits a name, in any style, into its words in lower case.
func Words(name string) (words []string) {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		letters, start := []rune(part), 0
		for i := 1; i < len(letters); i++ {
			// The last capital of an acronym begins the next word, as in JWTSecret. A plural's "s" is none.
			afterAcronym := i+2 < len(letters) && unicode.IsLower(letters[i+1])
			if unicode.IsUpper(letters[i]) && (unicode.IsLower(letters[i-1]) || afterAcronym) {
				words, start = append(words, strings.ToLower(string(letters[start:i]))), i
			}
		}
		words = append(words, strings.ToLower(string(letters[start:])))
	}
	return words
}

// HintOf reads a name.
func HintOf(name string) (hint Hint) {
	words := Words(name)
	for len(words) > 1 && slices.Contains(variants, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	for i, word := range words {
		telling := slices.Contains(tellingWords, word) || strings.HasSuffix(word, "password")
		vague := slices.Contains(vagueWords, word)
		if i == len(words)-1 && (telling || vague && i > 0 && slices.Contains(qualifiers, words[i-1])) {
			return Telling
		}
		if telling || vague {
			hint = Vague
		}
	}
	return hint
}

// Marks reports whether a value is a secret under a name with this hint.
func (h Hint) Marks(value string) bool {
	return h == Telling && !harmless(value) || h == Vague && Random(value)
}

var (
	// reference is a path or a version, or stands for a value that is kept elsewhere.
	reference = regexp.MustCompile(`^(?:(?:~|\.\.?)?/[\w./-]*$|\$[{(]|\$[A-Z_]+$|\$[a-z_]+$|\{.*\}$|<.*>$|` +
		`[~^>=v]*\d+\.\d+\.\d+$|%[a-z]$|%\(|\*+$|(?i:your)[_ -])`)
	// format has nothing but escapes, verbs and punctuation.
	format = regexp.MustCompile(`^(?:\W*(?:\\x\w\w|\\\w|%[a-z]))+\W*$`)
	// phrase is what people write: a name, a phrase or a number.
	phrase   = regexp.MustCompile(`^(?:(?:\d{1,3}[ -])?(?:[A-Z]?[a-z]+[ _.:/-]?)+\d{0,3}|[A-Z_]+\d{0,3}|[\d.]+)$`)
	longWord = regexp.MustCompile(`[a-z]{15}|[A-Z]{15}|\d{15}|(?:[A-Z][a-z]{0,2}){6}[a-z]`)
)

// shortest is the fewest characters that a secret has.
const shortest = 4

// harmless reports whether a value is no secret under any name: a switch, a port, a reference or a message.
func harmless(value string) bool {
	switch {
	case len(value) < shortest, strings.Contains(value, Mark), format.MatchString(value),
		reference.MatchString(value) && !encoded(value):
		return true
	case len(value) <= len("65535") && strings.Trim(value, "0123456789") == "":
		return true
	case slices.Contains(placeholders, strings.ToLower(value)):
		return true
	}
	// It names a variable, or talks about a secret.
	named := strings.Contains(value, " ") || value == strings.ToUpper(value)
	return named && !strings.ContainsAny(value, "0123456789") && HintOf(value) != Silent
}

// encoded reports whether a value is base64, which may start with a slash as a path does.
func encoded(value string) bool {
	capitals := 0
	for _, r := range value {
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	return len(value) >= 20 && value[0] == '/' && !strings.ContainsAny(value, "._-") && capitals > len(value)/4
}

// wordy reports whether other text may hold a value by chance.
func wordy(value string) bool {
	return len(value) < 6 || phrase.MatchString(value) && !longWord.MatchString(value)
}

// Random reports whether a value looks made to be unguessable, and not to be read.
func Random(value string) bool {
	return len(value) >= 8 && !strings.ContainsAny(value, " \t") && !strings.Contains(value, "://") &&
		(strings.ContainsAny(value, "0123456789") && strings.ContainsFunc(value, unicode.IsLetter) ||
			longWord.MatchString(value)) && !wordy(value) && !harmless(value)
}
