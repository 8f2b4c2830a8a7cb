package project

import (
	"errors"
	"maps"
	"runtime"
	"testing"

	"selfrepair/agent/internal/deliver"
	"selfrepair/internal/journal"
	"selfrepair/internal/patch"
	"selfrepair/internal/testkit"
)

func TestUndoAfterAKillBetweenDiskAndEditor(t *testing.T) {
	changes := patch.Of(
		patch.Change{Path: "a.txt", Before: "slip\n", After: "mended\n"},
		patch.Change{Path: "b/made/new.txt", After: "new\n", Created: true},
		patch.Change{Path: "c.txt", Before: "one\ntwice\ntwo\n", After: "one\ntwo\n"},
		patch.Change{Path: "d.txt", Before: "one\ntwo\n", After: "one\nmissing\ntwo\n"},
		patch.Change{Path: "e.txt", Before: "same\nsame\n", After: "same\n"},
		patch.Change{Path: "f/made/new.txt", After: "new\n", Created: true},
	)
	for name, c := range map[string]struct {
		onDisk          int
		undoes, arrives bool
		refuses         bool
	}{
		"a repair that the editor never got":  {onDisk: 2},
		"a repair that the editor applied":    {onDisk: 2, arrives: true},
		"a repair that was all the editor's":  {arrives: true},
		"an undo that the editor never got":   {onDisk: 2, undoes: true},
		"an undo that the editor applied":     {onDisk: 2, undoes: true, arrives: true},
		"an undo that the editor turned down": {onDisk: 2, undoes: true, refuses: true},
	} {
		t.Run(name, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			t.Setenv("SELFREPAIR_HOME", t.TempDir())
			files := map[string]string{}
			for _, change := range changes {
				if !change.Created {
					files[change.Path] = change.Before
				}
			}
			p, err := finder.Open(testkit.Folder(t, files), Options{Empty: true})
			must(err)
			before, err := testkit.Contents(p.root)
			must(err)
			must(p.Journal().Save(&journal.Record{ID: "1", Project: p.root, State: journal.Running}))
			sent := changes
			if c.undoes {
				must(p.Disk().Write(changes, deliver.Receipt{Run: "1"}))
				sent = changes.Inverse()
			}
			ended := make(chan struct{})
			go func() {
				defer close(ended)
				_ = p.WriteInParts("1", c.undoes, sent[:c.onDisk], sent[c.onDisk:], func() error {
					if !c.refuses {
						runtime.Goexit() // like a kill, it takes no further step
					}
					return errors.New("refused")
				})
			}()
			<-ended
			if c.arrives {
				must(p.Disk().Write(sent[c.onDisk:], deliver.Receipt{}))
			}
			_, err = p.Undo("1", nil, nil)
			must(err)
			if after, _ := testkit.Contents(p.root); !maps.Equal(after, before) {
				t.Errorf("got  %q\nwant %q", after, before)
			}
		})
	}
}
