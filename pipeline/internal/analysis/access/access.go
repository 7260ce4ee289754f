// Package access works out what each subject can do once a release is installed, as Kubernetes decides it.
package access

import (
	"cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Access is what all the ways of installing a release grant.
type Access struct {
	// Bindings has each subject of each binding once, from the first install that has it.
	Bindings []*Binding
	// Holdings has each permission of each of these once.
	Holdings []Holding
	Installs []*Install
	// Accounts has every service account that is declared or bound.
	Accounts    []*Account
	Workloads   []Workload
	Aggregation []Aggregation
	// Overwritten lists aggregated roles whose written rules the controller replaces.
	Overwritten []*roles.Declaration
	// Rejected lists the objects that the API server would refuse.
	Rejected []Rejection

	accountsByRef map[rbac.Ref]*Account
}

// Binding is one subject of a binding.
type Binding struct {
	// Ref has the authored name, and the namespace that the binding holds in.
	rbac.Ref
	Number int
	// Role has the authored name. Owner is nil if the role is built in or absent.
	Role  rbac.Ref
	Owner *roles.Role
	// Subject is zero for a binding with no subjects.
	Subject  rbac.Ref
	Source   *rbac.Source
	At       rbac.Location
	Dangling bool
	// Valid says that the API server accepts the binding from some install.
	Valid bool
}

// Holding is what a subject gets from one declaration through one binding.
type Holding struct {
	// Subject is the binding's, or a known member of the group that the binding names.
	Subject rbac.Ref
	Binding *Binding
	// BoundIn states the binding in this install.
	BoundIn *rbac.Source
	// From states the permissions: the bound role, or one that it aggregates.
	From       *roles.Declaration
	Aggregated bool
	Install    *Install
	Set        *rbac.Set
}

// Workload is an object that runs pods as an account.
type Workload struct {
	rbac.Ref
	Account rbac.Ref
	At      rbac.Location
}

// Aggregation says that Whole takes in the rules of Part.
type Aggregation struct{ Part, Whole *roles.Declaration }

// Rejection is an object that grants nothing, because it cannot be created.
type Rejection struct {
	rbac.Ref
	Owner *roles.Role
	Cause string
	At    rbac.Location
}

// Resolve judges every install of a release.
func Resolve(s *roles.Surface) *Access {
	a := &Access{Installs: installsOf(s)}
	a.Accounts, a.accountsByRef = withoutRepeats(unifyAccounts(a.Installs))
	r := newResolver(s, a)
	for _, install := range a.Installs {
		r.install(install)
	}
	a.Holdings = distinct(a.Installs...)
	return a
}

// Source returns the overlay, chart or bundle that the holding comes with, else the file that states it.
func (h Holding) Source() *rbac.Source {
	return cmp.Or(h.Install.Source, h.From.Source, h.Binding.Source)
}

// Own returns the install's holdings with each permission of a binding and subject once.
func (i *Install) Own() []Holding { return distinct(i) }

// BySubject groups holdings, keeping their order.
func BySubject(holdings []Holding) ([]rbac.Ref, map[rbac.Ref][]Holding) {
	var subjects []rbac.Ref
	grouped := map[rbac.Ref][]Holding{}
	for _, h := range holdings {
		if grouped[h.Subject] == nil {
			subjects = append(subjects, h.Subject)
		}
		grouped[h.Subject] = append(grouped[h.Subject], h)
	}
	return subjects, grouped
}

// Account returns the service account that a subject is, or nil.
func (a *Access) Account(subject rbac.Ref) *Account { return a.accountsByRef[subject] }

func distinct(installs ...*Install) []Holding {
	type key struct {
		binding *Binding
		subject rbac.Ref
	}
	var holdings []Holding
	seen := map[key]*rbac.Set{}
	for _, install := range installs {
		for _, h := range install.Holdings {
			k := key{h.Binding, h.Subject}
			h.Set = h.Set.Without(seen[k])
			if h.Set.Len() > 0 {
				holdings = append(holdings, h)
				seen[k] = rbac.Union(seen[k], h.Set)
			}
		}
	}
	return holdings
}
