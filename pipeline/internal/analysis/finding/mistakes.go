package finding

import (
	"fmt"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/validate"
)

func (f *finder) mistakes() {
	for _, role := range f.surface.Roles {
		var checked []*rbac.Set
		for _, d := range role.Declarations {
			if slices.ContainsFunc(checked, d.Set.Equal) {
				continue
			}
			checked = append(checked, d.Set)
			for _, rule := range d.Rules {
				for _, mistake := range validate.Rule(rule) {
					found := aboutRole(mistake.Rule, role, rule.At, "")
					found.Message = fmt.Sprintf("in %s %s, %s", role.Kind, role.Name, mistake.Message)
					found.Detail = mistake.Message
					f.fire(found)
				}
			}
		}
	}
	f.urlsInNamespaces()
	for _, r := range f.access.Rejected {
		found := Finding{Rule: rbac.ProblemInvalidObject, Detail: r.Name + ": " + r.Cause, At: r.At}
		if r.Owner != nil {
			found = aboutRole(found.Rule, r.Owner, r.At, "")
			found.Detail = r.Cause
		}
		found.Message = fmt.Sprintf("the API server rejects %s %s: %s", r.Kind, r.Name, r.Cause)
		f.fire(found)
	}
	f.problems()
}

// urlsInNamespaces reports a role with URLs that only RoleBindings name.
func (f *finder) urlsInNamespaces() {
	for _, b := range f.access.Bindings {
		if b.Owner == nil || b.Namespace == "" || b.Owner.Kind != rbac.KindClusterRole {
			continue
		}
		urls := b.Owner.All.Filter(func(p rbac.Permission) bool { return p.NonResource })
		boundWidely := slices.ContainsFunc(f.access.Bindings, func(other *access.Binding) bool {
			return other.Owner == b.Owner && other.Namespace == ""
		})
		if urls.Len() > 0 && !boundWidely {
			f.fire(Finding{Rule: "matches-nothing", Role: b.Role, Owner: b.Owner, Subject: b.Subject, At: b.At,
				Detail:  "URL through a RoleBinding",
				Message: fmt.Sprintf("RoleBinding %s cannot grant the URL %s of %s; that takes a ClusterRoleBinding", b.Name, urls.Grants()[0].URL, b.Role.Name)})
		}
	}
}

// problems reports what the readers noticed, once for each place however many sources include it.
func (f *finder) problems() {
	seen, repeats := map[rbac.Problem]bool{}, map[string]int{}
	for _, source := range f.surface.Sources {
		for _, problem := range source.Problems {
			if seen[problem] {
				continue
			}
			seen[problem] = true
			repeats[problem.Message]++
			f.fire(Finding{Rule: problem.Rule, Message: problem.Message, At: problem.At,
				Detail: fmt.Sprintf("%s #%d", problem.Message, repeats[problem.Message])})
		}
	}
}

// drift is reported against the counted declaration only; the drift view has every pair.
func (f *finder) drift(drift []roles.Drift) {
	for _, d := range drift {
		role := d.Present.Owner
		if d.Present != role.Counted() && d.Absent != role.Counted() {
			continue
		}
		first := d.Set.Grants()[0]
		what := first.String()
		if d.Set.Len() > 1 {
			what += fmt.Sprintf(" and %d more", d.Set.Len()-1)
		}
		found := aboutRole("drift", role, first.At,
			fmt.Sprintf("has %s in %s (%s) but not in %s (%s)", what, d.Present.Source.Name, d.Present.Source.Channel,
				d.Absent.Source.Name, d.Absent.Source.Channel))
		found.Detail = fmt.Sprintf("%s, not %s", d.Present.Source.Channel, d.Absent.Source.Channel)
		f.fire(found)
	}
}
