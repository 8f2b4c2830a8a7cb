package toolchain

import "testing"

func TestAPackageNameIsNeverAFlagOrAPathOrShellCode(t *testing.T) {
	for name, want := range map[string]bool{
		"left-pad": true, "@scope/a.b": true, "example.test/a/v2": true,
		"--global": false, "-e": false, "./a": false, "/a": false, "a;b": false, "a b": false, "git+ssh://a": false,
	} {
		if packageName.MatchString(name) != want {
			t.Errorf("%q: want %t", name, want)
		}
	}
}
