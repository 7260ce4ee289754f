package risk

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// holdings reads "get,list secrets named tls; create pods/exec @ns | get /metrics": holdings apart by |, rules by ;.
func holdings(text string) []Holding {
	var all []Holding
	for holding := range strings.SplitSeq(text, "|") {
		holding, namespace, _ := strings.Cut(holding, "@")
		var rules []rbac.Rule
		for written := range strings.SplitSeq(holding, ";") {
			words := strings.Fields(written)
			rule := rbac.Rule{Verbs: strings.Split(words[0], ",")}
			if len(words) == 4 {
				rule.Names = []string{strings.Trim(words[3], `"`)}
			}
			if strings.HasPrefix(words[1], "/") {
				rule.URLs = words[1:]
			} else {
				target, sub, _ := strings.Cut(words[1], "/")
				resource, group, _ := strings.Cut(target, ".")
				rule.Groups = []string{strings.Replace(group, "RBAC", "rbac.authorization.k8s.io", 1)}
				rule.Resources = []string{strings.TrimSuffix(resource+"/"+sub, "/")}
			}
			rules = append(rules, rule)
		}
		all = append(all, Holding{strings.TrimSpace(namespace), rbac.Expand(rules)})
	}
	return all
}

func hitsOf(book *Book, id, held string) []Hit {
	return slices.DeleteFunc(slices.Clone(book.Match(holdings(held))), func(h Hit) bool { return h.Rule != id })
}

func TestSeverityByScopeAndName(t *testing.T) {
	book := NewBook(Defaults())
	for _, c := range []struct{ id, held, want string }{
		{"secrets-list", "list secrets", "0:critical"},
		{"secrets-list", "list secrets @kube-system", "0:critical"},
		{"secrets-list", "list secrets @app", "0:high"},
		{"secrets-list", "list secrets @{{namespace}}", "0:high"},
		{"secrets-list", "list secrets @app | get pods | watch *.*", "0:high 2:critical"},
		{"secrets-list", "list secrets named tls | list secrets", "0:low 1:critical"},
		{"secrets-list", `list secrets named ""`, "0:critical"},
		{"secrets-get", `get secrets named ""`, ""},
		{"secrets-get", "get secrets named *", ""},
		{"secrets-get", "get secrets named tls @app", "0:low"},
		{"secrets-write", "update secrets named tls", "0:medium"},
		{"secrets-list", "deletecollection secrets", "0:critical"},
		{"secrets-list", "deletecollection secrets named tls", ""},
		{"secrets-get", "patch secrets | delete secrets @app", "0:high 1:medium"},
		{"namespaces-modify", "patch namespaces/status | update namespaces/finalize @app", "0:high 1:high"},
		{"configmap-aws-auth", "patch configmaps | patch configmaps named aws-auth", "0:medium 1:critical"},
		{"combo-bind", "bind roles.RBAC | create clusterrolebindings.RBAC", ""},
		{"combo-bind", "bind clusterroles.RBAC | create rolebindings.RBAC | bind roles.RBAC", "0:critical 1:critical 2:critical"},
		{"combo-bind", "bind clusterroles.RBAC | create clusterrolebindings.RBAC | bind roles.RBAC", "0:critical 1:critical"},
		{"combo-escalate", "escalate roles.RBAC | update clusterroles.RBAC", ""},
		{"escalate", "escalate clusterroles.RBAC | update roles.RBAC", ""},
		{"pods-create", "create pods named a", ""},
		{"pods-create", "create,patch pods named a", "0:critical"},
		{"pods-exec", "create pods/exec named a", "0:high"},
		{"pods-exec", "create */exec", "0:critical"},
		{"pods-exec", "create pods/*; create */*", ""},
		{"namespaces-modify", "patch namespaces @app", "0:high"},
		{"leases-write", "update leases.coordination.k8s.io @kube-node-lease", "0:medium"},
		{"wildcard-verbs", "* nodes @app", ""},
		{"bind", "bind clusterroles.RBAC named cluster-admin; create clusterrolebindings.RBAC", "0:critical"},
		{"bind", "bind clusterroles.RBAC named agent; create clusterrolebindings.RBAC", "0:high"},
		{"bind", "bind clusterroles.RBAC @app | create rolebindings.RBAC", "0:high"},
		{"bind", "bind clusterroles.RBAC @app | create clusterrolebindings.RBAC", ""},
		{"combo-token-secret", "create secrets | get pods | get secrets", "0:critical 2:critical"},
		{"combo-token-secret", "create secrets | get secrets @app", "0:high 1:high"},
		{"combo-token-secret", "create secrets | get secrets @app | get secrets @kube-system", "0:critical 1:high 2:critical"},
		{"combo-token-secret", "create secrets | get secrets named tls", "0:high 1:high"},
	} {
		var got []string
		for _, hit := range hitsOf(book, c.id, c.held) {
			got = append(got, fmt.Sprintf("%d:%s", hit.Holding, hit.Severity))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s on %q = %v, want %q", c.id, c.held, got, c.want)
		}
	}
}

func TestOneSetInAnotherPlaceIsRatedAnew(t *testing.T) {
	book := NewBook(Defaults())
	var got []string
	for _, line := range []int{1, 2} {
		for _, namespace := range []string{"", "mill"} {
			set := rbac.Expand([]rbac.Rule{{Groups: []string{""}, Resources: []string{"secrets"},
				Verbs: []string{"list"}, At: rbac.Location{Line: line}}})
			hit := book.Match([]Holding{{namespace, set}})[0]
			got = append(got, fmt.Sprint(hit.Evidence.Grants()[0].At.Line, " ", hit.Severity))
		}
	}
	if diff := cmp.Diff([]string{"1 critical", "1 high", "2 critical", "2 high"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSummaryAndEvidence(t *testing.T) {
	book := NewBook(Defaults())
	for _, c := range []struct {
		id, held, summary string
		evidence          int
	}{
		{"secrets-list", "get,watch,list secrets; list pods", "can list, watch secrets cluster-wide", 2},
		{"secrets-get", "get secrets named tls @app", "can get secrets named tls in namespace app", 1},
		{"wildcard-all", "* *.*", "can do anything to all resources cluster-wide", 1},
		{"configmap-coredns", "patch configmaps", "can patch configmaps cluster-wide, coredns included", 1},
		{"destructive-delete", "delete *.apps", "can delete daemonsets.apps, deployments.apps, replicasets.apps and 1 more cluster-wide", 1},
		{"combo-token-secret", "create secrets | get,list secrets", "can create secrets and get, list secrets cluster-wide", 1},
	} {
		hits := hitsOf(book, c.id, c.held)
		if len(hits) == 0 || hits[0].Summary != c.summary || hits[0].Evidence.Len() != c.evidence {
			t.Errorf("%s on %q = %+v, want %q from %d grants", c.id, c.held, hits, c.summary, c.evidence)
		}
	}
}

func TestImplied(t *testing.T) {
	rules := Defaults()
	slices.Reverse(rules)
	book := NewBook(rules)
	for held, want := range map[string][]string{
		"* *.*":                  {"wildcard-all"},
		"* * @app":               {"wildcard-core"},
		"list *.*":               {"wildcard-read"},
		"list *.*; list secrets": {"secrets-list", "wildcard-read"},
		"patch configmaps":       {"configmap-coredns", "configmaps-write"},
		"list secrets.*":         {"secrets-list", "wildcard-group"},
	} {
		var got []string
		for _, hit := range book.Match(holdings(held)) {
			if hit.ImpliedBy == nil {
				got = append(got, hit.Rule)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%q reports %v, want %v", held, got, want)
		}
	}
}

func TestRulesSurviveJSON(t *testing.T) {
	text, err := json.Marshal(Defaults())
	if err != nil {
		t.Fatal(err)
	}
	var loaded []Rule
	if err := json.Unmarshal(text, &loaded); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(Defaults(), loaded); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkMatch(b *testing.B) {
	written := []string{"get,list,watch,create,update,patch,delete secrets", "get,list,create,delete pods", "* deployments.apps"}
	for i := range 210 {
		written = append(written, fmt.Sprintf("get,list,watch,create,update,patch,delete things%d.example.com", i))
	}
	book, held := NewBook(Defaults()), holdings(strings.Join(written, ";")+"| update leases.coordination.k8s.io @app")
	for b.Loop() {
		book.Match(held)
	}
}
