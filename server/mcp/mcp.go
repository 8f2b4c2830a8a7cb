// Package mcp offers repair, check and generate as tools of the Model Context
// Protocol. The caller is an agent whose context is precious, so it gets how a
// run ended and never how it got there.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"selfrepair/agent"
	"selfrepair/internal/config"
	"selfrepair/internal/problem"
	"selfrepair/internal/run"
)

// Options are what the server is started with. No call can loosen them.
type Options struct {
	// Folder is where calls start from. It is absolute, and without links.
	// The project that holds it may be checked, and those under that.
	Folder  string
	Version string
	// Project and Task are the start of every run's.
	Project agent.Options
	Task    run.Task
	// DryRun and Accept hold for every run.
	DryRun, Accept bool
}

type server struct {
	Options
	// root is that of the project which holds Folder, or else Folder.
	root string
	// ctx ends with the connection, and calls are those under way.
	ctx   context.Context
	calls sync.WaitGroup
	// turn is held by the one call that may write files.
	turn   chan struct{}
	keeper agent.Keeper
}

const instructions = "When a build, a linter or a test fails, call repair instead of reading the log. " +
	"It works in a private copy, changes files only once the project's own checks pass, and returns one summary. Read again any file that it changed."

// Serve speaks MCP on a pair of streams until the input or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	calls, cancel := context.WithCancel(ctx)
	s := &server{Options: options, ctx: calls, turn: make(chan struct{}, 1)}
	defer s.calls.Wait()
	defer cancel()
	s.root = agent.RootFor(s.Folder, s.Project)
	_, _ = s.keeper.Open(s.root, s.Project) // so that there are good settings to keep; a call gets any error
	tools := sdk.NewServer(&sdk.Implementation{Name: "selfrepair", Version: options.Version}, &sdk.ServerOptions{Instructions: instructions})
	sdk.AddTool(tools, &sdk.Tool{Name: "repair", Title: "Repair the build", InputSchema: schema[repairInput](), OutputSchema: schema[run.Done](),
		Description: "Repair failing builds, lint and tests with the smallest fix that passes. Files are written only if the patch has no doubts and leaves nothing that did not fail before."}, s.repair)
	sdk.AddTool(tools, &sdk.Tool{Name: "check", Title: "Check the project", InputSchema: schema[checkInput](), OutputSchema: schema[checked](),
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true},
		Description: "Run the project's checks in a private copy, and list the problems. Changes no file."}, s.check)
	sdk.AddTool(tools, &sdk.Tool{Name: "generate", Title: "Generate code", InputSchema: schema[generateInput](), OutputSchema: schema[run.Done](),
		Description: "Write new files from a requirement, and repair them until they compile and pass the tests or a smoke run. Files are written only if they pass."}, s.generate)
	err := tools.Run(ctx, &sdk.IOTransport{Reader: ending{in, cancel}, Writer: unclosed{out}})
	if calls.Err() != nil {
		return nil
	}
	return err
}

// ending cancels the calls under way when its input ends: the SDK would wait for them, with nobody left to tell.
type ending struct {
	io.Reader
	cancel context.CancelFunc
}

func (e ending) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	if err != nil {
		e.cancel()
	}
	return n, err
}

func (ending) Close() error { return nil }

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// begin opens the project of a call. end must be called, whatever the error.
func (s *server) begin(ctx context.Context, dir string, empty bool) (_ context.Context, _ *agent.Project, folder string, end func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.ctx, cancel)
	s.calls.Add(1)
	end = func() { stop(); cancel(); s.calls.Done() }
	if folder = config.Canonical(resolve(dir, s.Folder, s.root)); !config.Within(s.root, folder) {
		return ctx, nil, "", end, fmt.Errorf("%s is outside %s, which this server was started for", dir, s.root)
	} else if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return ctx, nil, "", end, fmt.Errorf("there is no folder %s in %s", dir, s.Folder)
	}
	options := s.Project
	options.Empty = empty
	project, err := s.keeper.Open(agent.RootFor(folder, options), options)
	if err == nil {
		project = project.From(folder)
	}
	return ctx, project, folder, end, err
}

// resolve finds a caller's path from a folder, or else from the project's root, as results name it.
func resolve(name, folder, root string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	for _, from := range []string{folder, root} {
		if _, err := os.Stat(filepath.Join(from, name)); err == nil {
			return filepath.Join(from, name)
		}
	}
	return filepath.Join(folder, name)
}

// stage is the earlier of a call's last stage and the server's.
func (s *server) stage(asked string) problem.Stage {
	if stage := problem.Stage(asked); asked != "" && (s.Task.Stage == "" || stage.Rank() < s.Task.Stage.Rank()) {
		return stage
	}
	return s.Task.Stage
}

func (s *server) check(ctx context.Context, call *sdk.CallToolRequest, in checkInput) (*sdk.CallToolResult, any, error) {
	ctx, project, _, end, err := s.begin(ctx, in.Dir, false)
	defer end()
	if err != nil {
		return nil, nil, err
	}
	progress := newProgress(ctx, call)
	defer progress.stop()
	progress.event(run.Phase{Phase: run.Checking})
	report, err := project.Check(ctx, agent.CheckRequest{Stage: s.stage(in.Stage)})
	if err != nil {
		return nil, nil, err
	}
	text, structured := redactor(project.Redactor(ctx)).reportOf(report)
	return text, structured, nil
}

func (s *server) repair(ctx context.Context, call *sdk.CallToolRequest, in repairInput) (*sdk.CallToolResult, any, error) {
	return s.run(ctx, call, in.runInput, false, func(project *agent.Project, folder string, task *run.Task) error {
		task.Goal.Log, task.Since = strings.TrimSpace(in.ErrorLog), cmp.Or(in.Since, task.Since)
		for _, name := range in.Only {
			name = resolve(name, folder, project.Root())
			rel, inside := project.Rel(config.Canonical(name))
			if _, err := os.Stat(name); err != nil || !inside {
				return fmt.Errorf("%s is no file or folder of the project in %s", name, project.Root())
			}
			task.Goal.Only = append(task.Goal.Only, rel)
		}
		return nil
	})
}

func (s *server) generate(ctx context.Context, call *sdk.CallToolRequest, in generateInput) (*sdk.CallToolResult, any, error) {
	return s.run(ctx, call, in.runInput, true, func(project *agent.Project, folder string, task *run.Task) error {
		task.Generate = &run.Generation{Requirement: in.Requirement, Replace: in.Replace}
		for _, name := range in.Files {
			file, err := project.NewPath(folder, name)
			if err != nil {
				return err
			} else if !slices.Contains(task.Generate.Files, file) {
				task.Generate.Files = append(task.Generate.Files, file)
			}
		}
		if len(task.Generate.Files) == 0 {
			return errors.New("name at least one file to write, in files")
		}
		return nil
	})
}

// run takes one trip through the loop, with a task that complete fills in.
func (s *server) run(ctx context.Context, call *sdk.CallToolRequest, in runInput, empty bool,
	complete func(project *agent.Project, folder string, task *run.Task) error) (*sdk.CallToolResult, any, error) {
	ctx, project, folder, end, err := s.begin(ctx, in.Dir, empty)
	defer end()
	request := agent.Request{Task: s.Task}
	if err == nil {
		err = complete(project, folder, &request.Task)
	}
	if err != nil {
		return nil, nil, err
	}
	request.Intent, request.Stage = cmp.Or(in.Intent, s.Task.Intent), s.stage(in.Stage)
	var host agent.Host
	if !in.DryRun && !s.DryRun {
		host = project.OnDisk(in.Accept || s.Accept)
	}
	progress := newProgress(ctx, call)
	defer progress.stop()
	host.Events = progress.event
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	result := project.Repair(ctx, request, host)
	text, structured := redactor(project.Redactor(context.WithoutCancel(ctx))).resultOf(result)
	return text, structured, nil
}
