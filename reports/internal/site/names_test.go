package site

import (
	"regexp"
	"strings"
	"testing"
)

func TestPlainNamesAreKept(t *testing.T) {
	for _, name := range []string{"v1.2.3", "odh-v3.4", "1.0.0-rc.1", "cert_manager", "console"} {
		if got := safeName(name); got != name {
			t.Errorf("safeName(%q) = %q", name, got)
		}
	}
}

func TestNamesAreSafeAndDistinctOnEveryFileSystem(t *testing.T) {
	names := []string{
		"v1.0.0", "V1.0.0", "v1.0.0-RC1", "v1.0.0-rc1", "v1.0.0-Rc1", "v1.0.0+a", "v1.0.0-a", "v1.0.0.",
		"a/b", "a-b", "a_b", `a\b`, "a%2fb", "..", ".", "../../x", "a..b", "/etc/x", "", " ", ".hidden", "_jekyll",
		"index", "INDEX", "con", "nul.1", "com1", "é", "e\u0301", "a\nb", "a\n", `system:a/b "c" <d>`, "=1+1", "</script>",
		strings.Repeat("x", 300), strings.Repeat("x", 301), safeName("a/b"),
	}
	safe := regexp.MustCompile(`^[a-z0-9]([a-z0-9._~-]{0,90}[a-z0-9])?$`)
	taken := map[string]string{"index": "the component's page", "con": "a device", "nul.1": "a device", "com1": "a device"}
	for _, name := range names {
		got := safeName(name)
		if !safe.MatchString(got) || strings.Contains(got, "..") {
			t.Errorf("safeName(%q) = %q is not safe", name, got)
		}
		if other, clash := taken[got]; clash {
			t.Errorf("safeName(%q) = %q, which is taken by %q", name, got, other)
		}
		taken[got] = name
	}
}
