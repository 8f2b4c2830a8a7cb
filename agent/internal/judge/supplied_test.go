package judge

import (
	"testing"

	"selfrepair/internal/problem"
)

func TestMatchLog(t *testing.T) {
	report := &problem.Report{Problems: []problem.Problem{{Path: "src/a.ts", Line: 4, Message: "Cannot find name 'totl'."}}}
	const seen = "/ci/work/src/a.ts(4,1): error TS2304: Cannot find name 'totl'.\n"
	for log, want := range map[string][2]int{
		seen + "npm error Lifecycle script failed":                          {1, 0},
		seen + "Uncaught TypeError: x is null\n  at /assets/index-a1.js:40": {1, 1},
		seen + "error in src/b.ts:9":                                        {1, 1},
		"TypeError: x is null\n  at http://localhost/src/a.ts?t=1:30:2":     {0, 1},
		"the page is blank":                                                 {0, 1},
	} {
		if open, unseen := MatchLog(log, report, []string{"src/a.ts", "src/b.ts"}); [2]int{len(open), len(unseen)} != want {
			t.Errorf("%q: %v are open and %v unseen, want %v", log, open, unseen, want)
		}
	}
}
