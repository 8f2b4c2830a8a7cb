// Package triage says what to do about failures that no edit to the source can
// cure, so that no model is asked about them.
package triage

import (
	"slices"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/lex"
	"selfrepair/agent/internal/shadow"
	"selfrepair/agent/internal/toolchain"
	"selfrepair/internal/lines"
	"selfrepair/internal/problem"
)

const denied = "Permission was denied. Give your user access to that file or port"

var cures = map[problem.Category]string{
	problem.DiskFull:          "The disk is full. Free some space",
	problem.PortBusy:          "A port that the check needs is busy. Stop whatever holds it",
	problem.ConnectionRefused: "A connection was refused. Start the service that the check needs",
	problem.NoNetwork:         "The network cannot be reached. Connect, or fetch the dependencies first",
	problem.PermissionDenied:  denied,
	problem.ReadOnly:          denied,
	problem.MissingTool:       "A tool is missing. Install it, or start your editor with it on PATH",
	problem.MissingDependency: "A dependency or toolchain is missing or out of step. " +
		"Bring it up to date with the project's own tools",
}

// Environment returns what the person should do about a problem whose cause
// lies outside the source, or "".
func Environment(p problem.Problem) string {
	switch {
	case !p.Category.Outside():
		return ""
	case p.Evidence == "":
		return "No edit to the source can cure this: " + lines.First(p.Message) + "."
	}
	return cures[p.Category] + ", then run selfrepair again: " + p.Evidence
}

// quoted reads the strings of a file in no known language, such as a script or a mock's canned replies.
var quoted = lex.Syntax{LineComment: "#", Quotes: `"'`}

// inSource reports whether the project's code, or its tests' data, could have printed a problem's evidence.
func inSource(toolchains toolchain.Set, tree *shadow.Tree, p problem.Problem) bool {
	printed := check.Author(p)
	return slices.ContainsFunc(tree.Paths(), func(file string) bool {
		syntax := quoted
		if toolchains.IsSource(file) {
			syntax = toolchains.Language(file).Syntax
		} else if file != p.Path && !toolchains.IsTest(file) {
			return false
		}
		text, _ := tree.Read(file)
		return !toolchain.Vendored(file) && slices.ContainsFunc(syntax.Code(text), printed)
	})
}
