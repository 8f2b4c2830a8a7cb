package rules

import (
	"regexp"
	"strings"
)

// importLineCost puts an import after a change of case or a doubled letter, and before a further respelling.
const importLineCost = 5

// ImportLine is the move that adds a line among those above the site that imports matches,
// in order. With none, the line goes after what preamble matches at the top of the file.
func (s *Site) ImportLine(line string, imports, preamble *regexp.Regexp) Move {
	above := s.Text[:s.Name.Start]
	at, added := len(preamble.FindString(above)), line+"\n\n"
	for i, other := range imports.FindAllStringIndex(above, -1) {
		if strings.TrimSpace(above[other[0]:other[1]]) < line {
			at, added = other[1], line+"\n"
			continue
		}
		if i == 0 {
			at, added = other[0], line+"\n"
		}
		break
	}
	move := s.Replace("add "+strings.TrimSuffix(line, ";"), at, at, added)
	move.Cost = importLineCost
	return move
}
