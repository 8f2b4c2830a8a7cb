package upgrade

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"selfrepair/agent/internal/symbols"
)

// mention matches a name in prose, with what may stand round it. Its group is the last part of the path.
const mention = "(?:\\{@link |[\\[`'\"<])*(?:[\\w/]+(?:\\.|::|#))*(\\w+)(?:\\(\\))?[\\]`'\">}]*"

var (
	deprecated = regexp.MustCompile(`(?i)deprecated`)
	// replacement must be all of its clause, or the note has more to say than a name.
	replacement = regexp.MustCompile(`(?is)deprecated.{0,200}?` +
		`\b(?:use|renamed to|replaced (?:by|with)|in favou?r of)\s+` + mention +
		`(?:\s+instead\b)?(?:[.;]?\s*(?:["')]|\*/|$)|\.\s)`)
	forbids = regexp.MustCompile(`(?i)(\bnot|n't|\bnever|\bno longer)\s+use\b`)
	// routine matches what a note may go on to say, and still only name a replacement.
	routine      = regexp.MustCompile(`(?is)^\W*([^.]*\b(removed|remove)\b[^\n]*)?\W*$`)
	commentMarks = regexp.MustCompile(`(?m)^\s*(//+|\*\s|#\s)`)
)

// successor returns the name that takes the place of one, and any reason to doubt that.
func (j *job) successor(u use, gone bool) (next, doubt string) {
	name, now := u.Word(u.At), u.now()
	offered := func(next string) bool { return next != name && j.exported(next) && now.find(u.owner, next) != nil }
	for _, v := range []*version{now, u.was()} {
		d := v.find(u.owner, name)
		if d == nil {
			continue
		}
		m := replacement.FindStringSubmatch(commentMarks.ReplaceAllString(v.note(d), ""))
		if m == nil || !offered(m[1]) || forbids.MatchString(m[0]) {
			continue
		}
		_, rest, _ := strings.Cut(commentMarks.ReplaceAllString(v.comment(d), ""), m[0])
		if !sameSignature(d, now.find(u.owner, m[1])) {
			doubt = "its note names a replacement that has another signature"
		} else if strings.HasSuffix(strings.TrimSpace(m[0]), ".") && !routine.MatchString(rest) {
			doubt = "its note has more to say than the name of a replacement"
		}
		return m[1], doubt
	}
	if !gone || now.find(u.owner, name) != nil {
		return "", ""
	}
	for _, d := range u.differences() {
		if d.Kind != symbols.Renamed || d.Before.Name != name || lastName(d.Before.Owner) != u.owner ||
			!offered(d.After.Name) {
			continue
		}
		if d.Signature || !d.After.Copies(d.Before) || d.After.Reworked(d.Before) {
			doubt = "only their likeness shows that one name became the other"
		}
		return d.After.Name, doubt
	}
	if told := renamedIn(u.changes(), name); len(told) == 1 && offered(told[0]) {
		return told[0], "only its changelog shows that one name became the other"
	}
	return "", ""
}

// sameSignature leaves out the attributes and decorators, since one of those is the note itself.
func sameSignature(a, b *symbols.Declaration) bool {
	bare := func(d *symbols.Declaration) []string {
		keyword := slices.IndexFunc(d.Signature, func(word string) bool { return word == "fn" || word == "def" })
		return d.Signature[max(keyword, 0):]
	}
	return slices.Equal(bare(a), bare(b))
}

// renamedIn returns the names that some notes say have taken the place of one.
func renamedIn(notes, name string) []string {
	old, found := strings.Replace(mention, `(\w+)`, `\b`+regexp.QuoteMeta(name)+`\b`, 1), map[string]bool{}
	for _, form := range []string{
		`(?i:renamed?) ` + old + ` (?:to|as) ` + mention,
		`(?i:replaced?) ` + old + ` (?:with|by) ` + mention,
		old + ` (?:(?:is|was|has been) )?(?:renamed to|replaced (?:by|with)|now called|->|→|=>) ` + mention,
	} {
		for _, m := range regexp.MustCompile(form).FindAllStringSubmatch(notes, -1) {
			found[m[1]] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// newHome returns the one other module of a package that has a name now, and any reason to doubt that it is the same.
func (j *job) newHome(u use) (module, doubt string) {
	if j.Libraries.Module == nil || u.owner != "" {
		return "", ""
	}
	whole := u.Library
	whole.Part = ""
	name := u.Word(u.At)
	var moved *symbols.Declaration
	for _, d := range j.library(whole).now().named(name) {
		switch home := j.Libraries.Module(whole, d.Path); {
		case d.Owner != "" || home == "" || home == module:
		case module != "" || home == u.via.Source:
			return "", ""
		default:
			module, moved = home, d
		}
	}
	if was := u.was().find("", name); moved != nil && (was == nil || !sameSignature(was, moved) || !moved.Copies(was)) {
		doubt = "only the name shows that this has moved"
	}
	return module, doubt
}
