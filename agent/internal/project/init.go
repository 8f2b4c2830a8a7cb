package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/internal/config"
	"selfrepair/internal/lines"
)

// Init writes a settings file for the project, and returns its path. It overwrites nothing and runs nothing.
func (p *Project) Init() (string, error) {
	file := filepath.Join(p.root, config.ProjectFile)
	if above := p.settingsFile(p.root, p.options.Folder); above != "" && above != file {
		return "", fmt.Errorf("%s has this project's settings, and a new file would hide it; edit that one", above)
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists already; edit it, or delete it first", file)
	} else if err != nil {
		return "", err
	}
	_, err = f.WriteString(template(p.detect(p.root)))
	if err = errors.Join(err, f.Close()); err != nil {
		_ = os.Remove(file) // a part of it would be read as the whole
	}
	return file, err
}

// template returns settings that change nothing until they are edited. The detected checks are not written
// as [[check]] tables, since those would lose their readers, and would not follow the project as it grows.
func template(detected []check.Check) string {
	var text strings.Builder
	text.WriteString("# Settings for selfrepair. As written, they change nothing: take the # from a line to use it.\n" +
		"# `selfrepair doctor` shows what is in effect.\nversion = 1\n")
	if len(detected) > 0 {
		text.WriteString("\n# These checks are detected. `when` is \"save\", \"asked\" or \"never\".\n")
	}
	for _, c := range detected {
		when := "save"
		if c.OnDemand {
			when = "asked"
		}
		fmt.Fprintf(&text, "\n# At the %s stage: %s\n[[adjust]]\nname = %s\n# when = %q\n# flags = []\n# env = {}\n",
			c.Stage, lines.Visible(c.Command), strconv.Quote(lines.Plain(c.Name)), when)
	}
	text.WriteString(`
# A check of your own passes when it exits with 0. If there is one, no check is detected.
# [[check]]
# command = "./scripts/check"
# stage = "build"

# What a fixer changes in the private copy is tried as a fix.
# [[fixer]]
# command = "./scripts/generate"

[repair]
# Files that are never sent to a model.
# exclude = ["private/**"]
`)
	return text.String()
}
