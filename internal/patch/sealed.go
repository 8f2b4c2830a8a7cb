package patch

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"selfrepair/internal/lines"
)

const fingerprintSize = 6

// Sealed is a patch in a form that can be stored. It holds only the bytes that
// the patch writes; of the rest of each file it has a fingerprint for each
// line, which is enough to find the place again after other edits.
type Sealed []SealedChange

// A SealedChange is one file of a Sealed patch.
type SealedChange struct {
	Path    string       `json:"path"`
	Created bool         `json:"created,omitempty"`
	Deleted bool         `json:"deleted,omitempty"`
	Lines   []byte       `json:"lines"`
	Edits   []SealedEdit `json:"edits"`
}

// A SealedEdit is an Edit by line and column.
type SealedEdit struct {
	From [2]int `json:"from"`
	To   [2]int `json:"to"`
	New  []byte `json:"new"`
}

func fingerprint(line string) string {
	sum := sha256.Sum256([]byte(line))
	return string(sum[:fingerprintSize])
}

// Seal returns the storable form of p.
func (p Patch) Seal() Sealed {
	var sealed Sealed
	for _, c := range p {
		s := SealedChange{Path: c.Path, Created: c.Created, Deleted: c.Deleted}
		for _, line := range lines.Split(c.Before) {
			s.Lines = append(s.Lines, fingerprint(line)...)
		}
		for _, e := range c.Edits() {
			edit := SealedEdit{New: []byte(e.New)}
			edit.From[0], edit.From[1] = lines.At(c.Before, e.Start)
			edit.To[0], edit.To[1] = lines.At(c.Before, e.End)
			s.Edits = append(s.Edits, edit)
		}
		sealed = append(sealed, s)
	}
	return sealed
}

// Open is Carry for a sealed patch.
func (s Sealed) Open(read func(path string) (text string, exists bool)) (carried Patch, conflict string) {
	var p Patch
	for _, sealed := range s {
		text, _ := read(sealed.Path)
		c, ok := sealed.rebuild(text)
		if !ok {
			return nil, sealed.Path
		}
		p = append(p, c)
	}
	return p.Carry(read)
}

// rebuild recovers the change from a later text of its file. A line that the
// text no longer has gets a stand-in, which Carry then sees as changed.
func (s SealedChange) rebuild(text string) (Change, bool) {
	known := map[string]string{}
	for _, line := range lines.Split(text) {
		known[fingerprint(line)] = line
	}
	var before strings.Builder
	starts, lost := []int{0}, map[int]bool{}
	for at := 0; at+fingerprintSize <= len(s.Lines); at += fingerprintSize {
		line, ok := known[string(s.Lines[at:at+fingerprintSize])]
		if !ok {
			line, lost[len(starts)] = fmt.Sprintf("\x00%d\n", at), true
		}
		before.WriteString(line)
		starts = append(starts, before.Len())
	}
	var edits []Edit
	for _, e := range s.Edits {
		for _, at := range [][2]int{e.From, e.To} {
			if at[0] < 1 || at[0] > len(starts) || lost[at[0]] && at[1] > 1 {
				return Change{}, false
			}
		}
		edits = append(edits, Edit{starts[e.From[0]-1] + e.From[1] - 1, starts[e.To[0]-1] + e.To[1] - 1, string(e.New)})
	}
	after, err := Apply(before.String(), edits)
	return Change{Path: s.Path, Before: before.String(), After: after, Created: s.Created, Deleted: s.Deleted}, err == nil
}
