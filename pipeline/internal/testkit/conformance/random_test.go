//go:build conformance

package conformance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestRandomRoles(t *testing.T) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("RBACLEDGER_CONFORMANCE_SEED"), "1"), 10, 64)
	must(t, err)
	c, w := startCluster(t), newWorld(seed)
	l := syncLedger(t, build(t), release(t, w.objects), ".")
	c.install(t, w.objects)
	var questions []question
	for range questionCount {
		questions = append(questions, w.question())
	}
	reviews := len(questions) * len(w.identities)
	if reviews < 20_000 {
		t.Errorf("%d reviews are too few", reviews)
	}
	verdicts, allowed := consult(t, c, w.identities, questions)
	if min(allowed, reviews-allowed) < reviews/10 {
		t.Error("want each outcome in at least a tenth of the reviews")
	}
	missed, invented := disagreements(t, l, w.identities, verdicts)
	expectNone(t, "who-can misses", missed)
	expectNone(t, "who-can invents", invented)
}

// The pools are small, so that rules and questions meet often. A value that stands twice is picked twice as often.
var (
	namespaces = []string{"alpha", "beta", "kube-system"}
	verbs      = []string{"get", "get", "list", "create", "patch", "delete", "bind"}
	names      = []string{"one", "two", "alpha", "extension-apiserver-authentication"}
	urls       = []string{"/healthz", "/metrics", "/metrics/slis", "/api", "/apis/apps", "/debug", "/debug/", "/debug/pprof", "/Debug/pprof", "/a_c", "/abc", "/openid/v1/jwks"}
	urlRules   = []string{"*", "/metrics", "/metrics*", "/debug/*", "/debug/**", "/*/pprof", "/a_c*", "/a?c*", "/a%*", ""}
	targets    = [][2]string{
		{"", "pods"}, {"", "pods/exec"}, {"", "pods/status"}, {"", "secrets"}, {"", "configmaps"}, {"", "nodes"}, {"", "nodes/status"},
		{"", "namespaces"}, {"", "namespaces/status"}, {"apps", "deployments"}, {"apps", "deployments/scale"},
		{rbacv1.GroupName, "clusterroles"}, {rbacv1.GroupName, "rolebindings"}, {"authorization.k8s.io", "selfsubjectaccessreviews"},
		{"authorization.k8s.io", "subjectaccessreviews"}, {"example.com", "widgets"}, {"example.com", "widgets/status"},
		{"example.com", "planets"}, {"example.com", "planets/status"}, {"example.com", "nodes"},
	}
	builtInRoles = []string{"view", "view", "edit", "edit", "admin", "cluster-admin", "system:auth-delegator", "system:monitoring", "system:node"}
)

// world is a random install, and those who might use it.
type world struct {
	*rand.Rand
	objects    []object
	identities []identity
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0))}
	w.objects = []object{definition("Planet", "planets", "Cluster"), definition("Widget", "widgets", "Namespaced"), definition("Node", "nodes", "Namespaced")}
	for _, namespace := range namespaces {
		for i := range 12 {
			who := identity{kind: rbacv1.ServiceAccountKind, namespace: namespace, name: fmt.Sprint("account-", i), shipped: i < 10}
			if w.identities = append(w.identities, who); who.shipped {
				w.objects = append(w.objects, newObject("v1", who.kind, namespace, who.name))
			}
		}
	}
	for i := range 6 {
		w.identities = append(w.identities, identity{kind: rbacv1.UserKind, name: fmt.Sprint("name-", i)}, identity{kind: rbacv1.GroupKind, name: fmt.Sprint("name-", i)})
	}
	w.identities = append(w.identities, identity{kind: rbacv1.UserKind, name: "system:anonymous"})
	w.addBindings(w.addClusterRoles())
	w.identities = append(w.identities, identity{kind: rbacv1.ServiceAccountKind, namespace: "elsewhere", name: "account-0"})
	return w
}

func definition(kind, plural, scope string) object {
	crd := newObject("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", plural+".example.com")
	crd.Spec = json.RawMessage(fmt.Sprintf(`{"group": "example.com", "scope": %q, "names": {"kind": %q, "plural": %q},
		"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}]}`, scope, kind, plural))
	return crd
}

// addClusterRoles returns the names of plain roles and of aggregated ones: chains, a cycle, and some with rules of their own.
func (w *world) addClusterRoles() []string {
	var added []string
	add := func(name string, labels map[string]string, rules []rbacv1.PolicyRule, selectors ...metav1.LabelSelector) {
		role := newRBAC("Role", "", name)
		role.Metadata.Labels, role.Rules = labels, rules
		if selectors != nil {
			role.AggregationRule = &rbacv1.AggregationRule{ClusterRoleSelectors: selectors}
		}
		w.objects, added = append(w.objects, role), append(added, name)
	}
	is := func(key, value string) metav1.LabelSelector {
		return metav1.LabelSelector{MatchLabels: map[string]string{key: value}}
	}
	for i := range 30 {
		labels := map[string]string{"team": pick(w, "a", "b", "c", "d", "e", "f"), pick(w, "tier", "stage"): pick(w, "x", "y")}
		if i < 6 {
			labels[rbacv1.GroupName+"/aggregate-to-"+[]string{"view", "edit", "admin"}[i%3]] = pick(w, "true", "true", "true", "false")
		}
		add(fmt.Sprint("plain-", i), labels, w.rules(true))
	}
	for i := range 6 {
		selector := is("team", pick(w, "a", "b", "c", "d", "e", "f"))
		selector.MatchExpressions = pick(w, nil,
			[]metav1.LabelSelectorRequirement{{Key: "tier", Operator: "In", Values: []string{"x", "z"}}},
			[]metav1.LabelSelectorRequirement{{Key: "tier", Operator: "NotIn", Values: []string{"x"}}},
			[]metav1.LabelSelectorRequirement{{Key: "stage", Operator: pick[metav1.LabelSelectorOperator](w, "Exists", "DoesNotExist")}})
		add(fmt.Sprint("gathered-", i), map[string]string{"link": strconv.Itoa(i)}, pick(w, nil, w.rules(true)), selector)
	}
	add("chain", map[string]string{"link": "chain"}, w.rules(true), is("link", "0"), is("link", "1"))
	add("long-chain", nil, nil, is("link", "chain"))
	add("ping", map[string]string{"cycle": "on"}, nil, is("cycle", "on"), is("team", "a"))
	add("pong", map[string]string{"cycle": "on"}, nil, is("cycle", "on"), is("team", "b"))
	add("selects-nothing", nil, w.rules(true), is("team", "none"))
	add("like-view", nil, nil, is(rbacv1.GroupName+"/aggregate-to-edit", "true"))
	return added
}

func (w *world) addBindings(clusterRoles []string) {
	bind := func(namespace, kind, role string, subjects ...rbacv1.Subject) {
		binding := newRBAC("RoleBinding", namespace, fmt.Sprint("binding-", len(w.objects)))
		binding.RoleRef, binding.Subjects = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: role}, subjects
		w.objects = append(w.objects, binding)
	}
	for _, namespace := range namespaces {
		// Roles share their names with each other and with ClusterRoles, and a binding may name one that is absent.
		for i := range 6 {
			role := newRBAC("Role", namespace, fmt.Sprint("plain-", i))
			if role.Rules = w.rules(false); w.IntN(6) > 0 {
				w.objects = append(w.objects, role)
			}
			bind(namespace, "Role", role.Metadata.Name, w.subjects(namespace)...)
		}
		bind(namespace, "Role", "extension-apiserver-authentication-reader", w.subjects(namespace)...)
		bind(pick(w, "", namespace), "ClusterRole", pick(w, clusterRoles[:30]...), rbacv1.Subject{Kind: rbacv1.GroupKind, Name: "system:serviceaccounts:" + namespace})
	}
	for _, group := range []string{"system:authenticated", "system:unauthenticated", "system:serviceaccounts"} {
		bind(pick(w, namespaces...), "ClusterRole", pick(w, clusterRoles[:30]...), rbacv1.Subject{Kind: rbacv1.GroupKind, Name: group})
	}
	for _, role := range append(append(clusterRoles, builtInRoles...), "absent") {
		namespace := pick(w, namespaces...)
		bind(namespace, "ClusterRole", role, w.subjects(namespace)...)
		bind("", "ClusterRole", role, w.subjects("")...)
	}
}

// subjects spells accounts in each of the ways that a binding in namespace can.
func (w *world) subjects(namespace string) []rbacv1.Subject {
	var subjects []rbacv1.Subject
	for range 1 + w.IntN(2) {
		who := pick(w, w.identities...)
		subject := who.subject()
		if who.kind == rbacv1.ServiceAccountKind && w.IntN(5) == 0 {
			subject = rbacv1.Subject{Kind: rbacv1.UserKind, Name: who.user()}
		} else if who.namespace == namespace {
			subject.Namespace = pick(w, "", namespace)
		}
		subjects = append(subjects, subject)
	}
	return subjects
}

func (w *world) rules(withURLs bool) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for range 1 + w.IntN(4) {
		rule := rbacv1.PolicyRule{Verbs: []string{pick(w, verbs...), w.rarely(pick(w, verbs...), "*", "*", "GET", "get,list")}}
		if withURLs && w.IntN(5) == 0 {
			rule.NonResourceURLs = []string{pick(w, urlRules...), pick(w, urls...)}
			rules = append(rules, rule)
			continue
		}
		for range 1 + w.IntN(3) {
			target := pick(w, targets...)
			rule.APIGroups = append(rule.APIGroups, w.rarely(target[0], "*", "*", "core", "*.k8s.io"))
			rule.Resources = append(rule.Resources, w.rarely(target[1], "*", "*", "*/status", "*/scale", "pods/*", "*/*", "Pods"))
		}
		if w.IntN(4) == 0 {
			rule.ResourceNames = []string{pick(w, names...), w.rarely(pick(w, names...), "*", "")}
		}
		rules = append(rules, rule)
	}
	return rules
}

func (w *world) question() question {
	if w.IntN(8) == 0 {
		return question{verb: pick(w, "get", "get", "get", "patch", "post"), url: pick(w, urls...)}
	}
	target := pick(w, targets...)
	return question{verb: pick(w, verbs...), group: target[0], resource: target[1],
		namespace: w.rarely(pick(w, namespaces...), "", "", "", "elsewhere"), name: pick(w, "", pick(w, names...))}.asSent()
}

func (w *world) rarely(usual string, others ...string) string {
	if w.IntN(4) > 0 {
		return usual
	}
	return pick(w, others...)
}

func pick[T any](w *world, items ...T) T { return items[w.IntN(len(items))] }
