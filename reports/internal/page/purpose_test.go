package page

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/permission"
)

func TestTopics(t *testing.T) {
	for spelled, want := range map[string]string{
		"/metrics":               topicAPI,
		"*":                      topicEverything,
		"*.*":                    topicEverything,
		"*.apps":                 "Workloads",
		"secrets.*":              "Secrets and configuration",
		"pods/exec":              "Pods and nodes",
		"pods/binding":           "Scheduling",
		"pods.metrics.k8s.io":    "Metrics",
		"deployments.extensions": "Workloads",
		"ingresses.extensions":   "Networking",
		"secrets.example.test":   topicCustom,
		"widgets.typo":           topicOther,
		"componentstatuses":      topicOther,
	} {
		if got := topicOf(testAccess("get " + spelled)); got != want {
			t.Errorf("%s: got %q, want %q", spelled, got, want)
		}
	}
}

func TestFoldingImpliesNoOtherPermission(t *testing.T) {
	p := &page{contents: &contents{}}
	for _, c := range []struct{ held, want string }{
		{"get secrets; get configmaps", "[secrets configmaps][]"},
		{"get secrets; list configmaps", "[secrets][] [configmaps][]"},
		{"get secrets a; get secrets b; get secrets a", "[secrets][a b]"},
		{"get secrets a; get secrets", "[secrets][a] [secrets][]"},
		{"get secrets a; get configmaps a", "[secrets configmaps][a]"},
		{"get secrets a; get configmaps b", "[secrets][a] [configmaps][b]"},
		{"get secrets a; get secrets b; get configmaps a", "[secrets][a b] [configmaps][a]"},
		{"get deployments.apps; get daemonsets.extensions", "[deployments][] [daemonsets][]"},
	} {
		entries := p.fold(list.Map(strings.Split(c.held, "; "), testAccess))
		spelled := list.Map(entries, func(e entry) string { return fmt.Sprintf("%v%v", e.targets, e.names) })
		if got := strings.Join(spelled, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.held, got, c.want)
		}
	}
}

func TestPlainVerbs(t *testing.T) {
	for verbs, want := range map[string]string{
		"get list watch":          "Read",
		"get update patch delete": "Read, change, delete",
		"create bind escalate":    "Create, special access",
		"* get":                   "Full control",
	} {
		if got := plainVerbs(strings.Fields(verbs)); got != want {
			t.Errorf("%s: got %q, want %q", verbs, got, want)
		}
	}
}

// testAccess takes "VERB RESOURCE [NAME]" or "VERB /URL".
func testAccess(spelled string) access {
	verb, target, _ := strings.Cut(spelled, " ")
	a := access{Verbs: []string{verb}}
	if strings.HasPrefix(target, "/") {
		a.URL.String, a.URL.Valid = target, true
		return a
	}
	target, a.ResourceName.String, a.ResourceName.Valid = strings.Cut(target, " ")
	r, _ := permission.Parse(target)
	a.APIGroup, a.Resource = r.Group, r.Resource
	return a
}
