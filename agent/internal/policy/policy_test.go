package policy

import (
	"testing"

	"selfrepair/agent/internal/guard"
	"selfrepair/agent/internal/propose"
	"selfrepair/agent/internal/shadow"
	"selfrepair/internal/run"
)

func TestWhatRestsOnAGuessedBaselineIsDoubted(t *testing.T) {
	for _, c := range []struct {
		kind       run.BaselineKind
		fromChange bool
		doubts     int
	}{{run.BaselineParent, true, 1}, {run.BaselineParent, false, 0}, {run.BaselineHead, true, 0}} {
		p := Policy{
			Guard:    func(*shadow.Tree) guard.Guard { return guard.Guard{} },
			Baseline: func() *run.Baseline { return &run.Baseline{Kind: c.kind} },
		}
		if doubts, err := p.Review(nil, nil, nil, []propose.Evidence{{FromChange: c.fromChange}}); err != nil || len(doubts) != c.doubts {
			t.Errorf("%+v: got %v, %v", c, doubts, err)
		}
	}
}
