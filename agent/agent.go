// Package agent is the repair loop behind a few calls: find a project, open it,
// check it, repair it. It knows no editor, and speaks paths, bytes and offsets.
package agent

import (
	"context"

	"selfrepair/agent/internal/check"
	"selfrepair/agent/internal/deliver"
	"selfrepair/agent/internal/llm"
	"selfrepair/agent/internal/project"
	"selfrepair/internal/config"
	"selfrepair/internal/patch"
	"selfrepair/internal/problem"
)

var (
	// ErrNoProject means that a folder has no manifest and no checks of its own.
	ErrNoProject = project.ErrNoProject
	// ErrChanged means that a file is no longer what a patch starts from.
	ErrChanged = deliver.ErrChanged
)

// Options are the settings that do not come from files or the environment.
type Options = project.Options

// Buffers returns the editor's text of each open file, by absolute path. Nil means that there is no editor.
type Buffers = project.Buffers

// Locate returns the root of the project that holds a file or folder. folder is the editor's workspace folder, or empty.
func Locate(path, folder string) (root string, ok bool) { return finder.Locate(path, folder) }

// RootFor returns the root to open for a folder that a person named.
func RootFor(dir string, options Options) string { return finder.RootFor(dir, options) }

// Projects lists the roots of the projects at and under a folder.
func Projects(folder string) []string { return finder.Projects(folder) }

// Recover leaves every project wholly old or wholly new in which a killed process
// was changing files, and returns what the user should hear of that. A program calls it as it starts.
func Recover() []string { return project.Recover() }

// Info is what can be known of a project without running anything.
type Info interface {
	// Root is the project's folder, absolute and without links, and Manifest the file that stands for it as a whole.
	Root() string
	Manifest() string
	// Rel returns the project's name for an absolute path, if it lies inside.
	Rel(path string) (string, bool)
	// NewPath is Rel for a file that need not exist, named from the folder dir.
	NewPath(dir, name string) (string, error)
	Settings() config.Settings
	// Commands lists what the checks and the fixers run, as the user is shown it when asked for trust.
	Commands() []string
	// OnDemand reports whether the check with this name stays out of the background.
	OnDemand(check string) bool
	// Isolation says in a line how the checks are kept from the user's files.
	Isolation() string
}

// A Project is a folder, its settings and its checks. It never changes, and is safe for concurrent use.
type Project struct {
	Info
	inner *project.Project
}

func wrap(p *project.Project, err error) (*Project, error) {
	if p == nil {
		return nil, err
	}
	return &Project{p, p}, err
}

// Open reads the settings of the project at root and detects its checks. It runs nothing.
func Open(root string, options Options) (*Project, error) {
	return wrap(finder.Open(root, options))
}

// From returns the project as it is checked from one of its folders:
// in a member of a workspace, that member and what depends on it.
func (p *Project) From(dir string) *Project {
	inner := p.inner.From(dir)
	return &Project{inner, inner}
}

// WithInstall returns the project with the user's consent to run its package manager.
func (p *Project) WithInstall() *Project {
	inner := p.inner.WithInstall()
	return &Project{inner, inner}
}

// Reopen is Open for a project whose settings or manifests may have changed.
// If they have not, the result keeps all that p has learned.
func (p *Project) Reopen(options Options) (*Project, error) {
	return wrap(p.inner.Reopen(options))
}

// Init writes a settings file with the detected checks, and returns its path. It overwrites nothing.
func (p *Project) Init() (string, error) { return p.inner.Init() }

// A Keeper opens projects for a server that outlives edits to their settings. The zero Keeper is ready.
type Keeper struct{ inner project.Keeper }

// Open is the package's Open, except that after a bad edit to the settings it goes on with the last good ones.
func (k *Keeper) Open(root string, options Options) (*Project, error) {
	return wrap(k.inner.Open(finder, root, options))
}

// A CheckRequest says which checks to run, and on what.
type CheckRequest struct {
	Buffers Buffers
	// Stage is the last stage to run. Empty means all.
	Stage problem.Stage
	// Background leaves out the checks that wait to be asked for, and runs the rest at low priority.
	Background bool
	// Reuse accepts the last background report if no file has changed since.
	Reuse bool
	// Early, if set, may get a failing report that rests on hints, before every file has been compared.
	Early func(*problem.Report)
}

// Check runs the project's checks in its shadow. Failing code is a report, not an error.
func (p *Project) Check(ctx context.Context, request CheckRequest) (*problem.Report, error) {
	scope := check.Scope{Stage: request.Stage, Quick: request.Background, Background: request.Background}
	if request.Early != nil {
		return p.inner.CheckEarly(ctx, request.Buffers, scope, request.Reuse, request.Early)
	}
	return p.inner.Check(ctx, request.Buffers, scope, request.Reuse)
}

// Hint says which files and folders may have changed, by absolute path. Leaving one out costs only time.
func (p *Project) Hint(paths []string) { p.inner.Hint(paths) }

// Tidy uses a pause to make the next early report quick.
func (p *Project) Tidy(ctx context.Context, buffers Buffers) { p.inner.Tidy(ctx, buffers) }

// MissingTools says which checks cannot run because their tools are not installed. It runs none of them.
func (p *Project) MissingTools(ctx context.Context) ([]string, error) {
	return p.inner.MissingTools(ctx)
}

// Fits reports whether every file that a patch touches is still as the patch expects.
func (p *Project) Fits(change patch.Patch, buffers Buffers) bool {
	return p.inner.Fits(change, buffers)
}

// WriteInParts writes one part of a run's patch, or with undoes of its undo, to disk, and then has send
// give the other to an editor. If that fails, the first is taken back.
func (p *Project) WriteInParts(runID string, undoes bool, onDisk, inEditor patch.Patch, send func() error) error {
	return p.inner.WriteInParts(runID, undoes, onDisk, inEditor, send)
}

// Undo reverts a run's patch through apply, or with nil on disk, unless its lines have changed since.
func (p *Project) Undo(runID string, buffers Buffers, apply func(patch.Patch) error) (patch.Patch, error) {
	return p.inner.Undo(runID, buffers, apply)
}

// Redactor returns a function that takes the project's secrets out of a text, for a door whose caller is a model.
func (p *Project) Redactor(ctx context.Context) func(string) string {
	return p.secretsForAnyText(ctx).Redact
}

// Ping sends the model one tiny request as a repair would, and fails where a repair would.
// It returns the answer, and the model's context in tokens as far as that is known by then.
func Ping(ctx context.Context, settings config.Settings) (answer string, contextTokens int, err error) {
	client := llm.NewClient(settings.Model, nil)
	answer, err = client.Ping(ctx, settings.Repair.MaxTokens)
	return answer, client.Context(), err
}

// Models lists the models of the endpoint that the settings name, or none if it keeps no list.
func Models(ctx context.Context, settings config.Settings) ([]string, error) {
	return llm.Models(ctx, settings.Model)
}
