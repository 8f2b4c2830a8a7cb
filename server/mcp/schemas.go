package mcp

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"selfrepair/internal/problem"
)

type checkInput struct {
	Dir   string `json:"dir,omitempty" jsonschema:"A folder of the project, inside the one that the server was started with. Default: that one"`
	Stage string `json:"stage,omitempty" jsonschema:"Go no further than this stage. Default: all, tests included"`
}

type runInput struct {
	checkInput
	Intent string `json:"intent,omitempty" jsonschema:"What the code is meant to do, where the checks do not say"`
	DryRun bool   `json:"dryRun,omitempty" jsonschema:"Return the diff and change no file"`
	Accept bool   `json:"accept,omitempty" jsonschema:"Also write a partial, unverified or doubted patch"`
}

type repairInput struct {
	runInput
	Only     []string `json:"only,omitempty" jsonschema:"Repair only the problems under these files and folders, relative to dir"`
	ErrorLog string   `json:"errorLog,omitempty" jsonschema:"An error log from elsewhere, such as a browser console. It is then the goal"`
	Since    string   `json:"since,omitempty" jsonschema:"The git revision that the change is measured from. By default the last version that passed, or HEAD"`
}

type generateInput struct {
	runInput
	Requirement string   `json:"requirement" jsonschema:"What the code must do"`
	Files       []string `json:"files" jsonschema:"The files to write, relative to dir. Name a test file too, to have the code tested"`
	Replace     bool     `json:"replace,omitempty" jsonschema:"Replace a named file that exists"`
}

// checked is the result of the check tool.
type checked struct {
	problem.Report
	Success bool `json:"success" jsonschema:"No check failed"`
}

func schema[T any]() *jsonschema.Schema {
	s, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err) // the types are fixed, and every test lists the tools
	}
	if stage := s.Properties["stage"]; stage != nil {
		for _, name := range problem.Stages {
			stage.Enum = append(stage.Enum, string(name))
		}
	}
	// Only a check that names its tests counts them, which inference cannot tell from an embedded pointer.
	if checks := s.Properties["checks"]; checks != nil {
		checks.Items.Required = slices.DeleteFunc(checks.Items.Required, func(name string) bool { return name == "testsRun" || name == "testsSkipped" })
	}
	return s
}
