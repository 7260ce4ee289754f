package glob

import "testing"

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"*@prod", "charts/app@prod", true},
		{"*@prod", "charts/app@production", false},
		{"config/*", "config/overlays/dev", true},
		{"config?default", "config/default", true},
		{"config", "config/default", false},
		{"./config/", "config", true},
		{"./", ".", true},
		{"deploy/v[12]", "deploy/v2", true},
		{"deploy/[old]", "deploy/[old]", true},
		{"deploy/[old", "deploy/[old", true},
		{"deploy/[old", "deploy/o", false},
	} {
		if got := Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}

func TestValid(t *testing.T) {
	for pattern, want := range map[string]bool{"*@prod": true, "{a": true, "": false, "charts/[a": false} {
		if Valid(pattern) != want {
			t.Errorf("Valid(%q) = %v", pattern, !want)
		}
	}
}
