package fleet

import (
	"fmt"
	"slices"
	"strings"
)

var (
	roleNames = []string{"manager", "webhook", "agent", "scheduler", "gateway", "exporter", "janitor", "installer"}

	verbSets = [][]string{
		{"get", "list", "watch"},
		{"get", "list", "watch"},
		{"create", "delete", "get", "list", "patch", "update", "watch"},
		{"create", "delete", "get", "list", "patch", "update", "watch"},
		{"create", "get", "update"},
		{"get", "patch", "update"},
		{"create", "patch"},
		{"get"},
	}

	// builtIn is spelled as kubectl does.
	builtIn = strings.Fields(`pods pods/log pods/exec services configmaps secrets events namespaces nodes
		serviceaccounts persistentvolumeclaims persistentvolumes endpoints resourcequotas deployments.apps
		statefulsets.apps daemonsets.apps replicasets.apps jobs.batch cronjobs.batch leases.coordination.k8s.io
		ingresses.networking.k8s.io networkpolicies.networking.k8s.io horizontalpodautoscalers.autoscaling
		poddisruptionbudgets.policy storageclasses.storage.k8s.io priorityclasses.scheduling.k8s.io
		endpointslices.discovery.k8s.io roles.rbac.authorization.k8s.io rolebindings.rbac.authorization.k8s.io
		clusterrolebindings.rbac.authorization.k8s.io
		customresourcedefinitions.apiextensions.k8s.io validatingwebhookconfigurations.admissionregistration.k8s.io
		mutatingwebhookconfigurations.admissionregistration.k8s.io tokenreviews.authentication.k8s.io`)
)

// role is a ClusterRole with an account and a workload of its own. Branches share rules, so changes copy them.
type role struct {
	name  string
	rules []rule
}

type rule struct {
	group, resource string
	verbs           []string
}

func (p *project) addRole() {
	r := role{name: roleNames[len(p.roles)]}
	for range p.between(3, 4+20/(len(p.roles)+1)) {
		r.rules = append(r.rules, p.newRule())
	}
	p.roles = append(p.roles, r)
	for _, f := range p.forms {
		p.putSkeleton(string(f)+".role", "ROLE", r.name)
	}
	p.putRole(r, true)
}

// changeRole mostly grants, sometimes takes away or only reorders, and now and then forgets the chart.
func (p *project) changeRole() {
	r := &p.roles[min(p.rand.IntN(len(p.roles)), p.rand.IntN(len(p.roles)))]
	r.rules = slices.Clone(r.rules)
	at := p.rand.IntN(len(r.rules))
	switch roll := p.rand.IntN(100); {
	case roll < 55:
		for range p.between(1, 3) {
			r.rules = slices.Insert(r.rules, at, p.newRule())
		}
	case roll < 75:
		r.rules[at].verbs = pick(p, verbSets)
	case roll < 92 && len(r.rules) > 2:
		r.rules = slices.Delete(r.rules, at, at+1)
	default:
		slices.Reverse(r.rules)
	}
	p.putRole(*r, len(p.forms) == 1 || p.chance(80))
}

func (p *project) newRule() rule {
	r := rule{verbs: pick(p, verbSets)}
	switch roll := p.rand.IntN(100); {
	case roll < 55:
		r.resource, r.group, _ = strings.Cut(pick(p, builtIn), ".")
	case roll < 80:
		r.group = p.name + ".example"
		r.resource = pick(p, nouns) + "s" + pick(p, []string{"", "", "/status", "/finalizers"})
	case roll < 99:
		r.group = pick(p, nouns) + ".example"
		r.resource = pick(p, nouns) + "s"
	default:
		r.group = pick(p, nouns) + ".example"
		r.resource = "*"
	}
	if p.chance(3) {
		r.verbs = []string{"*"}
	}
	return r
}

// yaml lays the rules out as controller-gen does.
func (r role) yaml(indent string) string {
	var text strings.Builder
	for _, rule := range r.rules {
		fmt.Fprintf(&text, "%s- apiGroups:\n%[1]s  - %[2]q\n%[1]s  resources:\n%[1]s  - %[3]q\n%[1]s  verbs:\n",
			indent, rule.group, rule.resource)
		for _, verb := range rule.verbs {
			fmt.Fprintf(&text, "%s  - %q\n", indent, verb)
		}
	}
	return text.String()
}

func (r role) markers() string {
	var text strings.Builder
	for _, rule := range r.rules {
		fmt.Fprintf(&text, "// +kubebuilder:rbac:groups=%q,resources=%s,verbs=%s\n",
			rule.group, rule.resource, strings.Join(rule.verbs, ";"))
	}
	return text.String()
}

func (r role) goLiterals() string {
	var text strings.Builder
	for _, rule := range r.rules {
		fmt.Fprintf(&text, "\t\t\t{APIGroups: []string{%q}, Resources: []string{%q}, Verbs: %#v},\n",
			rule.group, rule.resource, rule.verbs)
	}
	return text.String()
}
