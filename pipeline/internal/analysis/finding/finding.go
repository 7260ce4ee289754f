// Package finding holds a release against the risk rules.
package finding

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/drift"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Finding is one dangerous grant or mistake, told once however many installs have it. It has the words of its most
// severe instance.
type Finding struct {
	// Instance may be one of Instances, so edit only a copy.
	*Instance
	Instances []*Instance
}

// Instance is a finding as one install has it, or as a role or a file has it in all of its installs.
type Instance struct {
	Rule     string
	Severity risk.Severity
	// Role and Subject have merged names, and are zero where they do not apply. Owner is nil unless Role is of the
	// surface.
	Role    rbac.Ref
	Owner   *roles.Role
	Subject rbac.Ref
	// InstalledRole and InstalledSubject have the names that a cluster would know.
	InstalledRole, InstalledSubject rbac.Ref
	// Install is nil unless the instance is one install's. Installs has all that it concerns.
	Install  *access.Install
	Installs []*access.Install
	// Binding is the install's binding that it follows from, if any.
	Binding *access.Binding
	Message string
	// Detail tells findings of one rule, role and subject apart. It holds nothing that a move or a rename changes.
	Detail string
	At     rbac.Location
	// ImpliedBy has the more general rules whose findings, of the same role and subject, say all that this one does.
	ImpliedBy []string
	// Doubt is why it may not hold: all that fired it rests on a guess.
	Doubt string
	// Setting is the chart's option that it needs, or "".
	Setting string
	// Evidence is the permissions that fired the rule, if it is about permissions.
	Evidence []Evidence

	// source is set where the instance is about a file and not about a role or an install.
	source *rbac.Source
}

// Evidence is permissions in one place. Binding is nil for a role that nothing binds.
type Evidence struct {
	Binding *access.Binding
	Grants  *rbac.Set
	// Tell returns the message for a part of Grants.
	Tell func(part *rbac.Set) string
}

type finder struct {
	book    *risk.Book
	surface *roles.Surface
	access  *access.Access
	// found has the instances of each finding.
	found [][]*Instance
	// bound has what of each role some install gives to someone.
	bound map[*roles.Role]*rbac.Set
	// defined has the release's custom resources by group.
	defined map[string][]string
	// index has the findings that another may be a repeat of. They differ in their rule or member.
	index map[topic][]int
	// bySubject has the indexes of each subject's findings.
	bySubject map[rbac.Ref][]int
}

type topic struct {
	detail        string
	role, subject rbac.Ref
	owner         *roles.Role
}

// Find returns a release's findings, those of one subject and role together.
func Find(book *risk.Book, s *roles.Surface, a *access.Access, drifts []drift.Drift) []Finding {
	f := newFinder(book, s, a)
	f.bound = boundSets(a)
	f.grants()
	f.unboundRoles()
	f.ungeneratedMarkers()
	// These three are rated by what the above have found.
	f.bindings()
	f.aggregation()
	f.daemonSets()
	f.cloudIdentities()
	f.mistakes()
	f.cannotGrant()
	f.likelyMissing()
	f.drift(drifts)
	slices.SortStableFunc(f.found, func(x, y []*Instance) int {
		a, b := x[0], y[0]
		return cmp.Or(rbac.CompareRefs(a.Subject, b.Subject), rbac.CompareRefs(a.Role, b.Role),
			roles.NumberOf(a.Owner)-roles.NumberOf(b.Owner))
	})
	return f.findings()
}

func newFinder(book *risk.Book, s *roles.Surface, a *access.Access) *finder {
	return &finder{book: book, surface: s, access: a, index: map[topic][]int{}, bySubject: map[rbac.Ref][]int{},
		defined: definedResources(s.Inventory)}
}

func (f *finder) findings() []Finding {
	findings := slices.Grow([]Finding(nil), len(f.found))
	for _, instances := range f.found {
		findings = append(findings, Finding{fold(instances...), instances})
	}
	return findings
}

// Namespace returns the namespace that the instance holds in, or "" for the whole cluster or no place at all.
func (i *Instance) Namespace() string {
	if i.Binding != nil {
		return i.Binding.Namespace
	}
	if len(i.Evidence) > 0 && i.Role.Kind == rbac.KindRole {
		if i.Owner == nil {
			return rbac.UnknownNamespace
		}
		return cmp.Or(i.Owner.Namespace, rbac.UnknownNamespaceOf(i.Member()))
	}
	return ""
}

// Member returns the member of a platform that the instance is about, or "". For a grant, that is the one that binds.
func (i *Instance) Member() string {
	switch {
	case i.Binding != nil:
		return i.Binding.Member()
	case i.Install != nil:
		return i.Install.Member
	case i.Owner != nil:
		return i.Owner.Member()
	case i.source != nil:
		return i.source.Member
	}
	return ""
}

// fire adds an instance of the rule that it names, unless the rule is disabled. rate adjusts the rule's severity.
func (f *finder) fire(found Instance, rate ...func(risk.Severity) risk.Severity) {
	rule, enabled := f.book.Rule(found.Rule)
	if !enabled {
		return
	}
	found.Severity = rule.Severity
	for _, adjust := range rate {
		found.Severity = adjust(found.Severity)
	}
	f.add(found)
}

func (f *finder) add(found Instance) {
	if found.Install != nil {
		found.Installs = []*access.Install{found.Install}
	}
	about, member := topic{found.Detail, found.Role, found.Subject, found.Owner}, found.Member()
	alike := f.index[about]
	n := slices.IndexFunc(alike, func(i int) bool {
		return f.found[i][0].Rule == found.Rule && f.found[i][0].Member() == member
	})
	if n < 0 {
		f.index[about] = append(alike, len(f.found))
		f.bySubject[found.Subject] = append(f.bySubject[found.Subject], len(f.found))
		f.found = append(f.found, []*Instance{&found})
		return
	}
	i := alike[n]
	same := slices.IndexFunc(f.found[i], func(other *Instance) bool {
		return other.Install == found.Install && other.InstalledSubject == found.InstalledSubject
	})
	if same < 0 {
		f.found[i] = append(f.found[i], &found)
		return
	}
	f.found[i][same] = fold(f.found[i][same], &found)
}

// fold keeps the words of the first of the most severe instances, and of a certain one before an uncertain one.
func fold(instances ...*Instance) *Instance {
	if only := instances[0]; len(instances) == 1 && len(only.Installs) < 2 && len(only.ImpliedBy) < 2 {
		return only
	}
	folded := *slices.MaxFunc(instances, func(a, b *Instance) int {
		return cmp.Or(a.Severity.Rank()-b.Severity.Rank(), rbac.FalseFirst(a.Doubt == "", b.Doubt == ""))
	})
	folded.Evidence, folded.Installs, folded.ImpliedBy = nil, nil, nil
	for _, instance := range instances {
		folded.Evidence = append(folded.Evidence, instance.Evidence...)
		folded.Installs = append(folded.Installs, instance.Installs...)
		folded.ImpliedBy = append(folded.ImpliedBy, instance.ImpliedBy...)
	}
	folded.ImpliedBy = rbac.Distinct(folded.ImpliedBy)
	if slices.ContainsFunc(instances, func(instance *Instance) bool { return len(instance.ImpliedBy) == 0 }) {
		folded.ImpliedBy = nil
	}
	folded.Installs = access.InOrder(folded.Installs)
	return &folded
}

// worst returns the highest severity among a subject's instances about permissions that keep accepts, or info.
func (f *finder) worst(subject rbac.Ref, keep func(*Instance) bool) risk.Severity {
	worst := risk.Info
	for _, i := range f.bySubject[subject] {
		for _, found := range f.found[i] {
			if len(found.Evidence) > 0 && found.Severity.Rank() > worst.Rank() && keep(found) {
				worst = found.Severity
			}
		}
	}
	return worst
}

// aboutBinding starts an instance that follows from an install's binding.
func aboutBinding(rule string, b *access.Binding) Instance {
	return Instance{Rule: rule, Role: b.Merged.Role, Owner: b.Owner, Subject: b.Merged.Subject, InstalledRole: b.Role,
		InstalledSubject: b.Subject, Install: b.Install, Binding: b, At: b.At}
}

// aboutRole starts an instance that holds wherever a role is installed. Its message is the role's name.
func (f *finder) aboutRole(rule string, role *roles.Role, at rbac.Location) Instance {
	installed := rbac.Ref{Kind: role.Kind, Name: f.access.InstalledName(role).Name}
	return Instance{Rule: rule, Role: rbac.Ref{Kind: role.Kind, Name: role.Name}, Owner: role, InstalledRole: installed,
		Installs: f.access.InstallsWith(role), At: at, Message: installed.Kind + " " + installed.Name}
}

// aboutDeclaration is aboutRole for the installs of one declaration.
func (f *finder) aboutDeclaration(rule string, d *roles.Declaration, at rbac.Location) Instance {
	found := f.aboutRole(rule, d.Owner, at)
	if installs := f.access.InstallsOf(d.Source); len(installs) > 0 {
		found.Installs = installs
	}
	return found
}
