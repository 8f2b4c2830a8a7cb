package journal

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"selfrepair/internal/run"
	"selfrepair/internal/testkit"
)

func hold(t *testing.T, j Journal, id string) (release func()) {
	t.Helper()
	release, err := j.Hold(id)
	if err != nil {
		t.Fatal(err)
	}
	return release
}

func TestRetentionKeepsTheNewestAndTheRunning(t *testing.T) {
	j := Journal{t.TempDir()}
	for i := range maxRecords + 3 {
		testkit.Write(t, j.dir, map[string]string{fmt.Sprintf("%03d.json", i): "{}"})
	}
	defer hold(t, j, "000")()
	hold(t, j, "new")()
	if ids := j.ids(); len(ids) != maxRecords+1 || !slices.Equal(ids[maxRecords-1:], []string{"003", "000"}) {
		t.Errorf("kept %v", ids)
	}
}

func TestRetentionBoundsBytesButKeepsTheNewest(t *testing.T) {
	j := Journal{t.TempDir()}
	testkit.Write(t, j.dir, map[string]string{"1.json": "{}", "2.json": "{}"})
	if err := os.Truncate(j.path("2"), maxBytes+1); err != nil {
		t.Fatal(err)
	}
	hold(t, j, "2")()
	if ids := j.ids(); !slices.Equal(ids, []string{"2"}) {
		t.Errorf("kept %v", ids)
	}
}

func TestRunningRecordThatNobodyHoldsIsInterrupted(t *testing.T) {
	j := Journal{t.TempDir()}
	release := hold(t, j, "a")
	if err := j.Save(&Record{ID: "a", State: Running, Attempts: []run.Attempt{}}); err != nil {
		t.Fatal(err)
	}
	expect := func(want string) {
		t.Helper()
		if r, err := j.Load("a"); err != nil || r.Status() != want {
			t.Errorf("record %v, error %v, want it %s", r, err, want)
		}
	}
	expect(Running)
	release()
	expect(Interrupted)
}

func TestLoad(t *testing.T) {
	j := Journal{testkit.Folder(t, map[string]string{
		"ab-12.json": `{"version": 1, "runId": "ab-12"}`, "ab-34.json": `{"version": 1, "runId": "ab-34"}`,
		"newer.json": `{"version": 2, "steps": 7}`, "torn.json": `{"version": 1, "run`,
	})}
	for id, want := range map[string]string{
		"ab-12": "ab-12", "ab-3": "ab-34", "12": "ab-12", "ab": "2 runs match", "zz": "no run", "../ab-12": "no run", "newer": "upgrade", "torn": "damaged",
	} {
		r, err := j.Load(id)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && r.ID != want {
			t.Errorf("Load(%q) = %v, %v; want %s", id, r, err, want)
		}
	}
	if records, unreadable := j.List(-1, func(*Record) bool { return true }); len(records) != 2 || records[0].ID != "ab-34" || len(unreadable) != 2 {
		t.Errorf("List = %v, %v", records, unreadable)
	}
}
