package sandbox

import (
	"path/filepath"
	"slices"
	"testing"

	"selfrepair/internal/testkit"
)

func TestSeatbeltProfile(t *testing.T) {
	const odd = `it's ) (allow default) ; é`
	cache := testkit.Folder(t, map[string]string{odd + "/a": "", "own/shadow/a": ""})
	repository, own, shadow := filepath.Join(cache, odd), filepath.Join(cache, "own"), filepath.Join(cache, "own", "shadow")
	b := NewBarrier(shadow, []string{cache, repository, filepath.Join(cache, "missing")}, []string{repository, own})
	defer b.Close()
	want := []string{"-D", "P0=" + cache, "-D", "P1=" + repository, "-D", "P2=" + own, "-D", "P3=" + shadow,
		"-D", "P4=" + existing(b.Temp)[0], "-p", `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (require-all (subpath (param "P0"))` +
			` (require-not (literal (param "P1"))) (require-not (subpath (param "P1")))` +
			` (require-not (literal (param "P2"))) (require-not (subpath (param "P2")))))
(allow file-write* (subpath (param "P3")))
(allow file-write* (subpath (param "P4")))`, "--"}
	if got := b.seatbeltArgs(); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
