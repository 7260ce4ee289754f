package permission

import (
	"strings"
	"testing"
)

func TestResourceRoundTrips(t *testing.T) {
	for spelled, want := range map[string]Resource{
		"pods": {"", "pods"}, "pods/exec": {"", "pods/exec"}, "deployments.apps/scale": {"apps", "deployments/scale"},
		"roles.rbac.authorization.k8s.io": {"rbac.authorization.k8s.io", "roles"}, "*.*": {"*", "*"}, "*.apps/scale": {"apps", "*/scale"},
	} {
		if got := want.String(); got != spelled {
			t.Errorf("%#v is spelled %q, want %q", want, got, spelled)
		}
		if got, hasGroup := Parse(spelled); got != want || hasGroup != (want.Group != "") {
			t.Errorf("Parse(%q) = %#v, %v", spelled, got, hasGroup)
		}
	}
	if got, _ := Parse("deployments/scale.apps"); got != (Resource{"apps", "deployments/scale"}) {
		t.Errorf("the group after the subresource gave %#v", got)
	}
	if got, hasGroup := Parse("services."); got != (Resource{"", "services"}) || !hasGroup {
		t.Errorf("the core group gave %#v, %v", got, hasGroup)
	}
}

func TestNormalize(t *testing.T) {
	for text, want := range map[string]string{
		"Secrets": "secrets", "Deployments.v1.Apps/scale": "deployments.apps/scale", "deployments/scale.apps": "deployments.apps/scale",
		"jobs.v1beta1.batch": "jobs.batch", "pods.v1.": "pods.", "services./proxy": "services./proxy", "*.*": "*.*", "/Metrics": "/Metrics",
		"pods/ephemeralContainers": "pods/ephemeralContainers", "userextras.authentication.k8s.io/a.b": "userextras.authentication.k8s.io/a.b",
	} {
		if got, err := Normalize(text); got != want || err != nil {
			t.Errorf("Normalize(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"", "pods,secrets", "pods secrets", "pods/*"} {
		if _, err := Normalize(text); err == nil || !strings.Contains(err.Error(), "is not one resource") {
			t.Errorf("Normalize(%q): %v", text, err)
		}
	}
}

func TestIsWildcard(t *testing.T) {
	for spelled, want := range map[string]bool{"*": true, "pods.*": true, "*/scale": true, "*/*": false, "pods/*": false, "pods": false} {
		if r, _ := Parse(spelled); r.IsWildcard() != want {
			t.Errorf("%s: want %v", spelled, want)
		}
	}
}
