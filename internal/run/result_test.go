package run

import "testing"

func TestTheLineForAnEditorNamesWhatIsUnchecked(t *testing.T) {
	r := Result{Summary: SummaryPrefix + "passed tsc", Unchecked: []string{".vue", ".rb"}}
	if got := r.Line(); got != "passed tsc · not checked: .vue, .rb files" {
		t.Error(got)
	}
}
