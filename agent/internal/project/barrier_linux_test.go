package project

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"selfrepair/internal/testkit"
)

func TestBubblewrapIsLookedForAgain(t *testing.T) {
	if exec.Command("bwrap", "--ro-bind", "/", "/", "--unshare-all", "true").Run() != nil {
		testkit.Lacks(t, "a bubblewrap that works")
	}
	// A process keeps the bubblewrap that another test has found.
	if os.Getenv("SELFREPAIR_TEST_ALONE") == "" {
		alone := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		alone.Env = append(os.Environ(), "SELFREPAIR_TEST_ALONE=1", "SELFREPAIR_SANDBOX=", "SELFREPAIR_HOME="+t.TempDir())
		if out, err := alone.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	path := os.Getenv("PATH")
	t.Setenv("PATH", "")
	before, err := finder.Open(testkit.Folder(t, map[string]string{"go.mod": "module m"}), Options{})
	if err != nil || !strings.Contains(before.Isolation(), "not installed") {
		t.Fatalf("%v, %+v", err, before)
	}
	t.Setenv("PATH", path)
	after, err := before.Reopen(Options{})
	if err != nil || !strings.HasPrefix(after.Isolation(), "bubblewrap") || after.shadow == before.shadow {
		t.Fatalf("%v, %+v", err, after)
	}
}
