package python

import (
	"encoding/json"
	"testing"
)

func TestAFindingInANotebookNamesItsCellAndHasNoFix(t *testing.T) {
	const span = `"location": {"row": 2, "column": 1}, "end_location": {"row": 3, "column": 1}`
	var f ruffFinding
	if err := json.Unmarshal([]byte(`{"cell": 3, "code": "F401", "message": "unused", `+span+`, "fix": {"applicability": "safe", "edits": [{"content": "", `+span+`}]}}`), &f); err != nil {
		t.Fatal(err)
	}
	if p := f.problem("a.ipynb", "{\n \"cells\": [\n ]\n}\n"); p.Message != "unused (cell 3, line 2)" || p.Line != 1 || len(p.Fixes) > 0 {
		t.Errorf("got %+v", p)
	}
}

func TestMypyMayLeaveOutTheColumnOrTheEnd(t *testing.T) {
	for _, place := range []string{"a.py:3", "a.py:3:5", "a.py:3:5:3:9"} {
		if m := mypyError.FindStringSubmatch(place + ": error: wrong  [misc]"); m == nil || m[1] != "a.py" || m[2] != "3" {
			t.Errorf("%s: %q", place, m)
		}
	}
}
