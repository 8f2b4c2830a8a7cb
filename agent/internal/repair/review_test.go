package repair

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
		p := reviewer{
			guard:    func(*shadow.Tree) guard.Guard { return guard.Guard{} },
			meant:    func(bool) guard.Meant { return guard.Meant{} },
			baseline: func() *run.Baseline { return &run.Baseline{Kind: c.kind} },
		}
		if doubts := p.Review(nil, nil, nil, []propose.Evidence{{FromChange: c.fromChange}}); len(doubts) != c.doubts {
			t.Errorf("%+v: got %v", c, doubts)
		}
	}
}
