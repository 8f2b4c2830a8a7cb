package guard

import (
	"crypto/sha256"
	"slices"

	"selfrepair/internal/patch"
	"selfrepair/internal/policy"
)

// Made is what a run's commands have written. A file may be given exactly the text that its own tool gave it,
// in whichever step that comes, and nobody else's edit shares in that.
type Made map[madeKey]output

type madeKey struct {
	path string
	text [sha256.Size]byte
}

type output struct {
	byManager bool
	concerns  []policy.Concern
}

func keyOf(c patch.Change) madeKey { return madeKey{c.Path, sha256.Sum256([]byte(c.After))} }

// Add notes the changes of a fixer or of a package manager, and what speaks against them.
func (m Made) Add(written patch.Patch, byManager bool, concerns []policy.Concern) {
	for _, c := range written {
		m[keyOf(c)] = output{byManager, concerns}
	}
}

// Has reports whether a change is a command's.
func (m Made) Has(c patch.Change) bool {
	_, made := m[keyOf(c)]
	return made
}

// setApartMade returns a step without the manifests, lock files and generated files that their own tools
// wrote, and what speaks against those and against the packages that it lists.
func (g Guard) setApartMade(step patch.Patch) (rest patch.Patch, concerns []policy.Concern) {
	rest = slices.DeleteFunc(slices.Clone(step), func(c patch.Change) bool {
		out, made := g.Made[keyOf(c)]
		if made || g.ByModel {
			concerns = append(concerns, g.packages(c)...)
		}
		if !made || g.writable(c.Path) != nil {
			return false
		}
		concerns = append(concerns, out.concerns...)
		if out.byManager && g.Toolchains.IsManifest(c.Path) {
			whole := g.examine(patch.Patch{c})
			whole.files[0].undoingVersions()
			concerns = append(concerns, whole.concerns...)
		}
		newlyGenerated := c.Created && generated(c.After, g.Toolchains.Language(c.Path).Syntax)
		return out.byManager || g.Generated(c.Path) || newlyGenerated
	})
	return rest, concerns
}
