package homedir

import (
	"path/filepath"
	"testing"
)

func TestPaths(t *testing.T) {
	dir := t.TempDir()
	for home, want := range map[string][4]string{
		dir: {filepath.Join(dir, "a"), filepath.Join(dir, "a"), "~other/a", "b/~/a"},
		"":  {"", "~/a", "~other/a", "b/~/a"},
	} {
		t.Setenv("HOME", home)
		t.Setenv("USERPROFILE", home)
		if got := [4]string{File("a"), Expand("~/a"), Expand("~other/a"), Expand("b/~/a")}; got != want {
			t.Errorf("home %q: %q, want %q", home, got, want)
		}
	}
}
