package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// grants rates what each subject holds. What it holds as a group's member can complete a combination,
// but is reported for the group.
func (f *finder) grants() {
	subjects, held := access.BySubject(f.access.Holdings)
	for _, subject := range subjects {
		holdings := make([]risk.Holding, len(held[subject]))
		for i, h := range held[subject] {
			holdings[i] = risk.Holding{Namespace: h.Binding.Namespace, Grants: h.Set}
		}
		for _, hit := range f.book.Match(holdings) {
			h := held[subject][hit.Holding]
			if h.Binding.Subject != subject {
				continue
			}
			f.add(Finding{Rule: hit.Rule, Severity: hit.Severity, Role: h.Binding.Role, Owner: h.Binding.Owner,
				Subject: subject, Message: fmt.Sprintf("%s %s %s", subject.Kind, subject.Name, hit.Summary),
				At: cmp.Or(firstPlace(hit.Evidence), h.Binding.At), Implied: hit.Implied,
				Evidence: []risk.Holding{{Namespace: h.Binding.Namespace, Grants: hit.Evidence}}})
		}
	}
}

// unboundRoles rates, a level lower, what a source states and no install gives to anyone.
func (f *finder) unboundRoles() {
	bound := map[*roles.Role]*rbac.Set{}
	for _, install := range f.access.Installs {
		for _, h := range install.Holdings {
			if owner := h.From.Owner; owner != nil {
				bound[owner] = rbac.Union(bound[owner], h.From.Set)
			}
		}
	}
	for _, role := range f.surface.Roles {
		holding := risk.Holding{Grants: role.All.Beyond(bound[role])}
		if holding.Grants.Len() == 0 {
			continue
		}
		if role.Kind == rbac.KindRole {
			holding.Namespace = cmp.Or(role.Namespace, rbac.UnknownNamespace)
		}
		state := "which nothing in the release binds"
		if bound[role] != nil {
			state = "in a source that no install uses"
		}
		for _, hit := range f.book.Match([]risk.Holding{holding}) {
			f.add(Finding{Rule: hit.Rule, Severity: hit.Severity.Lower(),
				Role: rbac.Ref{Kind: role.Kind, Name: role.Name}, Owner: role,
				Message: fmt.Sprintf("%s %s, %s, %s", role.Kind, role.Name, state, hit.Summary),
				At:      firstPlace(hit.Evidence), Implied: hit.Implied,
				Evidence: []risk.Holding{{Namespace: holding.Namespace, Grants: hit.Evidence}}})
		}
	}
}

func firstPlace(evidence *rbac.Set) rbac.Location {
	if evidence.Len() == 0 {
		return rbac.Location{}
	}
	return evidence.Grants()[0].At
}

func (f *finder) bindings() {
	for _, b := range f.access.Bindings {
		about := func(rule, message string) Finding {
			return Finding{Rule: rule, Role: b.Role, Owner: b.Owner, Subject: b.Subject, At: b.At,
				Message: fmt.Sprintf("%s %s %s", b.Kind, b.Name, message)}
		}
		if b.Dangling {
			f.fire(about("dangling-role", fmt.Sprintf("names %s %s, which is neither built in nor in what was read of the release", b.Role.Kind, b.Role.Name)))
		}
		if b.Subject == (rbac.Ref{}) || !b.Valid {
			continue
		}
		gives := fmt.Sprintf("gives %s %s to %s %s", b.Role.Kind, b.Role.Name, b.Subject.Kind, b.Subject.Name)
		byScope := func(s risk.Severity) risk.Severity {
			if b.Namespace != "" && b.Namespace != "kube-system" {
				return s.Lower()
			}
			return s
		}
		// A broad subject is as bad as what it gets; even a harmless grant to it is worth a look.
		byContent := func(s risk.Severity) risk.Severity {
			worst := f.worst(func(found Finding) bool { return found.Subject == b.Subject && found.Role == b.Role })
			if worst.Rank() < s.Lower().Rank() {
				return s.Lower()
			}
			return s
		}
		if b.Owner == nil && b.Role.Kind == rbac.KindClusterRole {
			switch b.Role.Name {
			case "cluster-admin":
				f.fire(about("bound-cluster-admin", gives), byScope)
			case "admin", "edit":
				f.fire(about("bound-admin-edit", gives), byScope)
			}
		}
		switch name := b.Subject.Name; {
		case b.Subject.Kind == rbac.KindServiceAccount && name == rbac.DefaultAccount:
			f.fire(about("subject-default-sa", gives+", which every pod that names no account runs as"))
		case b.Subject.Kind == rbac.KindServiceAccount:
			if f.isMissing(b) {
				f.fire(about("dangling-subject",
					fmt.Sprintf("names ServiceAccount %s, which the release does not create", name)))
			}
		case b.Subject.Kind == rbac.KindUser && name == access.UserAnonymous,
			b.Subject.Kind == rbac.KindGroup && name == access.GroupUnauthenticated:
			f.fire(about("subject-anonymous", gives))
		case b.Subject.Kind != rbac.KindGroup:
		case name == access.GroupAuthenticated:
			f.fire(about("subject-authenticated", gives), byContent)
		case name == access.GroupAccounts || strings.HasPrefix(name, access.GroupAccounts+":"):
			f.fire(about("subject-all-serviceaccounts", gives), byContent)
		case name == "system:masters":
			f.fire(about("subject-masters", gives))
		}
	}
}

// isMissing spares an account that code or a template names, which may well be created under a name that is not known.
func (f *finder) isMissing(b *access.Binding) bool {
	account := f.access.Account(b.Subject)
	return account != nil && account.Declared == nil && !b.Source.Channel.Code && !placeholder.MayBeIn(b.Subject.Name)
}

func (f *finder) aggregation() {
	// The built-in roles nest, so the narrowest one that takes a role in is the one that most people have.
	for _, into := range []string{"view", "edit", "admin"} {
		for _, a := range f.access.Aggregation {
			role := a.Part.Owner
			if a.Whole.Owner != nil || a.Whole.Name != into || role == nil || a.Part.Set.Len() == 0 {
				continue
			}
			byContent := func(s risk.Severity) risk.Severity {
				if worst := f.worst(func(found Finding) bool { return found.Owner == role }); worst.Rank() > s.Rank() {
					return worst
				}
				return s
			}
			f.fire(aboutRole("aggregate-to-builtin", role, a.Part.At,
				"adds its rules to the built-in role "+into+", for everyone who has that"), byContent)
		}
	}
	for _, d := range f.access.Overwritten {
		f.fire(aboutRole("overwritten-rules", d.Owner, d.At, "has rules of its own, which aggregation overwrites"))
	}
}

func (f *finder) accounts() {
	for _, w := range f.access.Workloads {
		if w.Kind == "DaemonSet" && f.worst(func(found Finding) bool { return found.Subject == w.Account }) == risk.Critical {
			f.fire(Finding{Rule: "powerful-daemonset", Subject: w.Account, At: w.At,
				Message: fmt.Sprintf("DaemonSet %s puts the token of %s, which holds a critical grant, on every node",
					w.Name, w.Account.Name)})
		}
	}
	for _, account := range slices.DeleteFunc(slices.Clone(f.access.Accounts),
		func(a *access.Account) bool { return a.Declared == nil }) {
		if identity := account.Declared.CloudIdentity; identity != "" {
			f.fire(Finding{Rule: "sa-cloud-identity", Subject: account.Ref, At: account.Declared.At,
				Message: fmt.Sprintf("ServiceAccount %s is tied to the cloud identity %s", account.Name, identity)})
		}
	}
}

func aboutRole(rule string, role *roles.Role, at rbac.Location, message string) Finding {
	return Finding{Rule: rule, Role: rbac.Ref{Kind: role.Kind, Name: role.Name}, Owner: role, At: at,
		Message: fmt.Sprintf("%s %s %s", role.Kind, role.Name, message)}
}
