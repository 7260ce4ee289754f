// Package access works out what each subject can do once a release is installed, as Kubernetes decides it.
package access

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Access is what each install of a release grants.
type Access struct {
	// Installs has the most usual first.
	Installs []*Install
	// Strays hold the accounts and workloads of loose files that no install refers to.
	Strays []*Install
	// Wiring merges the installs under authored names, with each binding and permission once.
	Wiring
	Aggregation []Aggregation
	// Overwritten lists aggregated roles whose written rules the controller replaces.
	Overwritten []*roles.Declaration
	// Rejected lists the objects that the API server would refuse.
	Rejected []Rejection

	bySource map[*rbac.Source][]*Install
	// aggregations has each pair of declarations, where Aggregation has each pair of roles.
	aggregations []Aggregation
}

// Wiring is who is bound to what, in one install or in all together.
type Wiring struct {
	Bindings []*Binding
	Holdings []Holding
	// Accounts has every service account that is declared or bound.
	Accounts  []*Account
	Workloads []Workload

	accountsByRef map[rbac.Ref]*Account
}

// Binding is one subject of a binding.
type Binding struct {
	// Ref has the namespace that the binding holds in.
	rbac.Ref
	Role rbac.Ref
	// Owner is nil if the role is built in or absent.
	Owner *roles.Role
	// Subject is zero for a binding with no subjects.
	Subject  rbac.Ref
	Source   *rbac.Source
	At       rbac.Location
	Dangling bool
	// Valid says that the API server accepts the binding.
	Valid bool

	// Install and Merged are those of an install's binding.
	Install *Install
	Merged  *Binding
	// Number and Installed are those of a merged binding: its index, and its form in each install that has it.
	Number    int
	Installed []*Binding

	authoredName string
	// declarations are those of its role.
	declarations []*roles.Declaration
}

// Holding is what a subject gets from one declaration through one binding.
type Holding struct {
	// Subject is the binding's, or a known member of the group that the binding names.
	Subject rbac.Ref
	Binding *Binding
	// From states the permissions: the bound role, or one that it aggregates.
	From       *roles.Declaration
	Aggregated bool
	Set        *rbac.Set
	// Install makes the grant. It is the binding's, unless it adds to a role that another install binds.
	Install *Install
	// Installed and Merged are the subject and the binding in the install's names, and in those of the merged wiring.
	Installed, Merged Holder
}

// Holder is a subject with the binding that gives it something.
type Holder struct {
	Subject rbac.Ref
	Binding *Binding
}

// Workload is an object that runs pods as an account.
type Workload struct {
	rbac.Ref
	Account rbac.Ref
	At      rbac.Location
	// Token and Privileged are those of an install's workload.
	Token      rbac.Mount
	Privileged bool
	// Installed is a merged workload's form in the first install that has it.
	Installed *Workload

	authoredName string
}

// Aggregation says that Whole takes in the rules of Part.
type Aggregation struct{ Part, Whole *roles.Declaration }

// Rejection is an object that grants nothing, because it cannot be created.
type Rejection struct {
	rbac.Ref
	Owner  *roles.Role
	Cause  string
	Source *rbac.Source
	At     rbac.Location
}

// Resolve judges every install of a release by itself, and then merges them.
func Resolve(s *roles.Surface) *Access {
	a := &Access{}
	a.findInstalls(s)
	r := newResolver(s, a)
	for _, install := range a.all() {
		r.install(install)
	}
	a.merge()
	return a
}

// Source returns the overlay, chart or bundle that the holding comes with, else the file that states it.
func (h Holding) Source() *rbac.Source {
	return cmp.Or(h.Install.Source, h.From.Source, h.Binding.Source)
}

// RoleIsKnown reports whether all that the role of an install's binding grants was read. Whoever installs a role with
// the right label adds to one of the release's that aggregates.
func (b *Binding) RoleIsKnown() bool {
	return len(b.declarations) > 0 && !slices.ContainsFunc(b.declarations, func(d *roles.Declaration) bool {
		return d.Partial || d.Owner != nil && len(d.Selectors) > 0
	})
}

// AsMerged returns the holding in the names of the merged wiring.
func (h Holding) AsMerged() Holding {
	h.Subject, h.Binding = h.Merged.Subject, h.Merged.Binding
	return h
}

// BySubject groups holdings, keeping their order. A group may be a part of holdings.
func BySubject(holdings []Holding) ([]rbac.Ref, map[rbac.Ref][]Holding) {
	var subjects []rbac.Ref
	grouped := map[rbac.Ref][]Holding{}
	for start, end := 0, 0; start < len(holdings); start = end {
		subject := holdings[start].Subject
		for end < len(holdings) && holdings[end].Subject == subject {
			end++
		}
		if run := holdings[start:end:end]; grouped[subject] == nil {
			subjects, grouped[subject] = append(subjects, subject), run
		} else {
			grouped[subject] = append(grouped[subject], run...)
		}
	}
	return subjects, grouped
}

// Account returns the service account that a subject is, or nil.
func (w *Wiring) Account(subject rbac.Ref) *Account { return w.accountsByRef[subject] }

// Distinct leaves each permission of a binding and subject in the first holding that has it.
func Distinct(holdings []Holding) []Holding {
	distinct := make([]Holding, 0, len(holdings))
	seen := map[Holder]*rbac.Set{}
	for _, h := range holdings {
		holder := Holder{h.Subject, h.Binding}
		h.Set = h.Set.Without(seen[holder])
		if h.Set.Len() > 0 {
			distinct = append(distinct, h)
			seen[holder] = rbac.Union(seen[holder], h.Set)
		}
	}
	return distinct
}
