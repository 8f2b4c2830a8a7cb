package python

import (
	"context"
	"path"
	"strings"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/toolchain"
)

var scaffold = toolchain.Scaffold{Smoke: func(ctx context.Context, s *check.Session, file string) (check.Findings, error) {
	top := path.Dir(file)
	for top != "." && s.Tree.Has(path.Join(top, "__init__.py")) {
		top = path.Dir(top)
	}
	if top == path.Dir(file) {
		return smoke(file).run(ctx, s)
	}
	// A module of a package may import its neighbours, which a script cannot.
	module := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(file, top+"/"), path.Ext(file)), "/", ".")
	s.Check.Dir = top
	return start(ctx, s, "-m", module)
}}
