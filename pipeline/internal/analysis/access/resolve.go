package access

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/validate"
)

// The groups that Kubernetes puts subjects in.
const (
	GroupAuthenticated   = "system:authenticated"
	GroupUnauthenticated = "system:unauthenticated"
	GroupAccounts        = "system:serviceaccounts"
	UserAnonymous        = "system:anonymous"
)

type resolver struct {
	surface *roles.Surface
	access  *Access
	// bindings finds a binding that an earlier install had, under whatever name.
	bindings   map[bindingKey][]*Binding
	rejected   map[*roles.Declaration]bool
	aggregated map[Aggregation]bool
	// members are the known subjects that a group may hold.
	members []rbac.Ref
}

type bindingKey struct {
	namespace string
	role      rbac.Ref
	owner     *roles.Role
	subject   rbac.Ref
}

func newResolver(s *roles.Surface, a *Access) *resolver {
	r := &resolver{surface: s, access: a, bindings: map[bindingKey][]*Binding{},
		rejected: map[*roles.Declaration]bool{}, aggregated: map[Aggregation]bool{}}
	for _, account := range a.Accounts {
		r.members = append(r.members, account.Ref)
	}
	for _, role := range s.Roles {
		for _, d := range role.Declarations {
			if !d.Source.Channel.Exact() {
				continue
			}
			if cause := validate.Role(*d.Role); cause != "" {
				r.rejected[d] = true
				a.Rejected = append(a.Rejected, Rejection{role.Ref, role, cause, d.At})
			}
		}
	}
	return r
}

func (r *resolver) install(install *Install) {
	pool := r.poolOf(install)
	taken := map[*Binding]string{}
	for _, source := range install.sources {
		for _, stated := range source.Bindings {
			cause := rejection(source, stated)
			if cause != "" {
				r.access.Rejected = append(r.access.Rejected,
					Rejection{Ref: stated.AsWritten(), Cause: cause, At: stated.At})
			}
			for _, declarations := range byOwner(r.rolesOf(install, source, stated)) {
				for _, binding := range r.bind(install, source, stated, declarations, taken) {
					binding.Valid = binding.Valid || cause == ""
					if cause == "" && binding.Subject != (rbac.Ref{}) {
						r.grant(install, source, binding, declarations, pool)
					}
				}
			}
		}
		for _, w := range source.Workloads {
			workload := Workload{rbac.Ref{Kind: w.Kind, Name: w.AsWritten().Name},
				install.runsAs(source, w, r.access.Accounts), w.At}
			isKnown := slices.ContainsFunc(r.access.Workloads, func(other Workload) bool {
				return other.Kind == w.Kind && other.Account == workload.Account &&
					rbac.SameUpToPrefix(other.Name, workload.Name)
			})
			if !isKnown {
				r.access.Workloads = append(r.access.Workloads, workload)
			}
		}
	}
	r.recordAggregation(pool)
}

// byOwner groups declarations by their role. There are several groups where a merged role was split, and one empty
// group for an absent role.
func byOwner(declarations []*roles.Declaration) [][]*roles.Declaration {
	groups := [][]*roles.Declaration{nil}
	for i, d := range declarations {
		if i > 0 && d.Owner != declarations[i-1].Owner {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], d)
	}
	return groups
}

// rejection returns why the API server would refuse a binding, or "". It spares what is not the final object: one of an
// inexact channel, and a base that gets its namespace from an overlay.
func rejection(source *rbac.Source, binding rbac.Binding) string {
	if !source.Channel.Exact() {
		return ""
	}
	if source.Channel.Overlay {
		binding.Subjects = slices.Clone(binding.Subjects)
		for i, subject := range binding.Subjects {
			if subject.Kind == rbac.KindServiceAccount {
				binding.Subjects[i].Namespace = knownOr(subject.Namespace)
			}
		}
	}
	return validate.Binding(binding)
}

// bind returns one Binding for each subject. taken keeps two bindings of one install from becoming one.
func (r *resolver) bind(install *Install, source *rbac.Source, stated rbac.Binding, declarations []*roles.Declaration,
	taken map[*Binding]string) []*Binding {
	binding := Binding{Ref: rbac.Ref{Kind: stated.Kind, Name: stated.AsWritten().Name}, Role: stated.Role,
		Source: source, At: stated.At, Dangling: len(declarations) == 0 && !isProvidedElsewhere(stated.Role)}
	if stated.Kind == rbac.KindRoleBinding {
		binding.Namespace = install.shown(stated.Namespace)
	}
	if len(declarations) > 0 && declarations[0].Owner != nil {
		binding.Owner, binding.Role.Name = declarations[0].Owner, declarations[0].Owner.Name
	}
	subjects := []rbac.Ref{{}}
	if len(stated.Subjects) > 0 {
		subjects = nil
	}
	for _, subject := range stated.Subjects {
		subjects = append(subjects, install.subject(source, stated, subject))
	}
	var bindings []*Binding
	for _, subject := range subjects {
		key := bindingKey{binding.Namespace, binding.Role, binding.Owner, subject}
		i := slices.IndexFunc(r.bindings[key], func(b *Binding) bool {
			return taken[b] == "" || taken[b] == stated.Name || source.Channel.Code
		})
		if i < 0 {
			added := binding
			added.Subject, added.Number = subject, len(r.access.Bindings)
			i, r.bindings[key] = len(r.bindings[key]), append(r.bindings[key], &added)
			r.access.Bindings = append(r.access.Bindings, &added)
		}
		taken[r.bindings[key][i]] = stated.Name
		bindings = append(bindings, r.bindings[key][i])
	}
	return bindings
}

func (r *resolver) grant(install *Install, source *rbac.Source, binding *Binding, declarations []*roles.Declaration,
	pool *pool) {
	subjects := append([]rbac.Ref{binding.Subject}, r.membersOf(binding.Subject)...)
	for _, role := range declarations {
		for _, from := range pool.effective(role) {
			set := from.Set
			if binding.Namespace != "" {
				set = set.Filter(func(p rbac.Permission) bool { return r.worksIn(binding.Namespace, p) })
			}
			if r.rejected[from] || r.rejected[role] || set.Len() == 0 {
				continue
			}
			for _, subject := range subjects {
				install.Holdings = append(install.Holdings,
					Holding{subject, binding, source, from, from != role, install, set})
			}
		}
	}
}

func (r *resolver) membersOf(group rbac.Ref) []rbac.Ref {
	if group.Kind != rbac.KindGroup {
		return nil
	}
	var members []rbac.Ref
	namespace, ofNamespace := strings.CutPrefix(group.Name, GroupAccounts+":")
	for _, account := range r.members {
		if group.Name == GroupAuthenticated || group.Name == GroupAccounts ||
			ofNamespace && knownOr(namespace) == account.Namespace {
			members = append(members, account)
		}
	}
	return members
}

// worksIn reports whether a permission has any effect through a RoleBinding.
func (r *resolver) worksIn(namespace string, p rbac.Permission) bool {
	parent, _, _ := strings.Cut(p.Resource, "/")
	switch {
	case p.NonResource:
		return false
	case p.Group == "" && parent == "namespaces":
		// A request for one Namespace object counts as a request in that namespace.
		forOneObject := p.Verb != "list" && p.Verb != "watch" && p.Verb != "create" && p.Verb != "deletecollection"
		return forOneObject && (!p.Named || rbac.MayBeSameNamespace(p.Name, namespace))
	}
	return builtin.WorksInNamespace(p) &&
		!slices.Contains(r.surface.ClusterScoped, rbac.GroupResource{Group: p.Group, Resource: parent})
}
