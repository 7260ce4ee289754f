//go:build conformance

package conformance

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TestRepository installs the counted roles and the bindings of a real release. who-can must agree exactly on that install.
// On the repository itself it must miss nothing, but may allow more: it answers for all installs of the release together,
// and a name that is a placeholder may be any.
func TestRepository(t *testing.T) {
	repo := os.Getenv("RBACLEDGER_CONFORMANCE_REPO")
	if repo == "" {
		t.Skip("RBACLEDGER_CONFORMANCE_REPO names no repository")
	}
	c, binary := startCluster(t), build(t)
	whole := syncLedger(t, binary, repo, cmp.Or(os.Getenv("RBACLEDGER_CONFORMANCE_TAGS"), "."))
	w := latestInstall(t, whole)
	c.install(t, w.objects)
	verdicts := consult(t, c, w.identities, w.questionsNearRules(questionCount))

	missed, invented := disagreements(t, syncLedger(t, binary, release(t, w.objects), "."), w.identities, verdicts)
	expectNone(t, "on the install, who-can misses", missed)
	expectNone(t, "on the install, who-can invents", invented)
	missed, more := disagreements(t, whole, w.identities, verdicts)
	expectNone(t, "on the repository, who-can misses", missed)
	t.Logf("on the repository, who-can allows %d more:\n%s", len(more), firstLines(more))
}

func latestInstall(t *testing.T, l ledger) *world {
	t.Helper()
	var bindings []struct{ Tag, Namespace, Role, RoleID, RoleKind, Kind, SubjectNamespace, Subject string }
	queryLatest(t, l, &bindings, `tag, namespace, role, role_id AS roleID, role_kind AS roleKind, subject_kind AS kind,
		subject_namespace AS subjectNamespace, subject FROM bindings`)
	w, rules := &world{Rand: rand.New(rand.NewPCG(1, 0))}, latestRules(t, l)
	w.objects = latestClusterRoles(t, l, rules)
	for i, b := range bindings {
		if b.Subject == "" {
			continue
		}
		who := identity{kind: b.Kind, namespace: installed(b.SubjectNamespace), name: installed(b.Subject)}
		binding := newRBAC("RoleBinding", installed(b.Namespace), fmt.Sprint("binding-", i))
		binding.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: b.RoleKind, Name: roleName(b.RoleID, b.Role)}
		binding.Subjects = []rbacv1.Subject{who.subject()}
		if b.RoleKind == "Role" && b.RoleID != "" {
			role := newRBAC("Role", binding.Metadata.Namespace, fmt.Sprint("role-", i))
			role.Rules, binding.RoleRef.Name = rules[b.RoleID], role.Metadata.Name
			w.objects = append(w.objects, role)
		}
		if err := checkNames(binding); err != nil {
			t.Logf("left out: %v", err)
			continue
		}
		w.objects = append(w.objects, binding)
		// Members of system:masters skip RBAC.
		if !slices.Contains(w.identities, who) && who.name != "system:masters" {
			w.identities = append(w.identities, who)
		}
	}
	if len(w.identities) == 0 {
		t.Fatal("the latest release binds nobody")
	}
	t.Logf("%s: %d roles with rules, %d bindings", bindings[0].Tag, len(rules), len(bindings))
	return w
}

// checkNames refuses a binding with a placeholder that only its installer can fill.
func checkNames(binding object) error {
	subject := binding.Subjects[0]
	if text := strings.Join([]string{binding.Metadata.Namespace, binding.RoleRef.Name, subject.Namespace, subject.Name}, " "); strings.ContainsAny(text, "{$%") {
		return fmt.Errorf("a binding with a placeholder: %s", text)
	}
	return nil
}

func latestRules(t *testing.T, l ledger) map[string][]rbacv1.PolicyRule {
	t.Helper()
	var rows []struct{ ID, Rule string }
	// The text prefix keeps the rule a string, however the output treats JSON.
	queryLatest(t, l, &rows, `role_id AS id, 'rule ' || json_object('apiGroups', json(api_groups), 'resources', json(resources),
		'resourceNames', json(resource_names), 'nonResourceURLs', json(urls), 'verbs', json(verbs)) AS rule FROM rules`)
	rules := map[string][]rbacv1.PolicyRule{}
	for _, row := range rows {
		var rule rbacv1.PolicyRule
		must(t, json.Unmarshal([]byte(installed(strings.TrimPrefix(row.Rule, "rule "))), &rule))
		rules[row.ID] = append(rules[row.ID], rule)
	}
	return rules
}

// latestClusterRoles restates aggregation with labels in the style of the built-in roles, since no view shows the written ones.
func latestClusterRoles(t *testing.T, l ledger, rules map[string][]rbacv1.PolicyRule) []object {
	t.Helper()
	var roles []struct{ ID, Kind string }
	var links []struct{ Part, Whole, WholeID string }
	queryLatest(t, l, &roles, "role_id AS id, kind FROM roles")
	queryLatest(t, l, &links, "role_id AS part, into_role AS whole, into_role_id AS wholeID FROM aggregation")
	var objects []object
	for _, r := range roles {
		role := newRBAC("Role", "", roleName(r.ID, ""))
		role.Rules, role.Metadata.Labels = rules[r.ID], map[string]string{}
		for _, link := range links {
			label := map[string]string{rbacv1.GroupName + "/aggregate-to-" + roleName(link.WholeID, link.Whole): "true"}
			if link.Part == r.ID {
				maps.Copy(role.Metadata.Labels, label)
			} else if link.WholeID == r.ID {
				role.AggregationRule = &rbacv1.AggregationRule{ClusterRoleSelectors: []metav1.LabelSelector{{MatchLabels: label}}}
			}
		}
		if r.Kind == role.Kind {
			objects = append(objects, role)
		}
	}
	return objects
}

// roleName keeps namesakes apart. Built-in and absent roles have no id, and keep their names.
func roleName(id, name string) string {
	if id == "" {
		return name
	}
	return fmt.Sprintf("role-%.8x", sha256.Sum256([]byte(id)))
}

func queryLatest(t *testing.T, l ledger, rows any, selection string) {
	t.Helper()
	must(t, l.decode(rows, "query", "SELECT "+selection+" WHERE tag = (SELECT tag FROM releases WHERE latest)"))
}

// questionsNearRules draws requests that some rule allows, and changes a part of some.
func (w *world) questionsNearRules(count int) []question {
	var rules []rbacv1.PolicyRule
	places := []string{"", "elsewhere"}
	for _, o := range w.objects {
		rules, places = append(rules, o.Rules...), append(places, o.Metadata.Namespace)
	}
	concrete := func(values []string, others ...string) string {
		if value := pick(w, values...); !strings.ContainsAny(value, "*{$") {
			return value
		}
		return pick(w, others...)
	}
	var questions []question
	for range count {
		rule, target := pick(w, rules...), pick(w, targets...)
		q := question{verb: w.rarely(concrete(rule.Verbs, verbs...), verbs...)}
		if len(rule.NonResourceURLs) > 0 {
			q.url = concrete(rule.NonResourceURLs, urls...)
		} else {
			q.group, q.resource = concrete(rule.APIGroups, target[0]), concrete(rule.Resources, target[1])
			q.namespace, q.name = pick(w, places...), concrete(append([]string{""}, rule.ResourceNames...), "other")
		}
		questions = append(questions, q.asSent())
	}
	return questions
}
