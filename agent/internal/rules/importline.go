package rules

import (
	"regexp"
	"strings"

	"selfrepair/internal/patch"
)

// importLineCost puts an import after a change of case or a doubled letter, and before a further respelling.
const importLineCost = 5

// ImportLine is the move that adds a line among those that imports matches, in
// order. With none, the line goes after what preamble matches at the top of the file.
func ImportLine(text, line string, imports, preamble *regexp.Regexp) Move {
	edit := patch.Edit{Start: len(preamble.FindString(text)), New: line + "\n\n"}
	for i, at := range imports.FindAllStringIndex(text, -1) {
		if strings.TrimSpace(text[at[0]:at[1]]) < line {
			edit = patch.Edit{Start: at[1], New: line + "\n"}
			continue
		}
		if i == 0 {
			edit = patch.Edit{Start: at[0], New: line + "\n"}
		}
		break
	}
	edit.End = edit.Start
	return Move{Title: "add " + strings.TrimSuffix(line, ";"), Edits: []patch.Edit{edit}, Cost: importLineCost}
}
