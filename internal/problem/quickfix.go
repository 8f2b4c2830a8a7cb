package problem

import "selfrepair/internal/patch"

// A QuickFix is one that another of the editor's language servers offers for a line.
type QuickFix struct {
	// Place and Message are those of the server's own diagnostic.
	Place
	Message string
	// Source names the server, where that is known.
	Source, Title string
	Preferred     bool
	// Patch starts from the files as the server saw them.
	Patch patch.Patch
}
