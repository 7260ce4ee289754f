package rbac

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// The kinds of RBAC objects and of subjects.
const (
	KindRole               = "Role"
	KindClusterRole        = "ClusterRole"
	KindRoleBinding        = "RoleBinding"
	KindClusterRoleBinding = "ClusterRoleBinding"
	KindServiceAccount     = "ServiceAccount"
	KindUser               = "User"
	KindGroup              = "Group"
)

// The kinds that grant nothing, and decide where grants lead.
const (
	KindNamespace = "Namespace"
	KindSecret    = "Secret"
)

// DefaultAccount is the account that every namespace has, and that a pod runs as if it names none.
const DefaultAccount = "default"

// UnknownNamespace stands for a namespace that only the installer knows.
const UnknownNamespace = "{{namespace}}"

// UnnamedRole is the name of a role from markers that no generator command names and no file holds.
const UnnamedRole = "{{roleName}}"

// GeneratedSuffix stands for what the API server appends to a generateName.
const GeneratedSuffix = "{{random}}"

// Ref names an object or a subject. Cluster-scoped ones have no namespace.
type Ref struct {
	Kind      string `json:",omitempty"`
	Namespace string `json:",omitempty"`
	Name      string `json:",omitempty"`
}

// Object is what all stated objects share.
type Object struct {
	// Ref is the object as its source installs it.
	Ref
	// Authored is the object as written at At, where an overlay has renamed or moved it since.
	Authored Ref `json:",omitzero"`
	// At is the line of the object's kind.
	At Location
}

// Role is one Role or ClusterRole as one source states it.
type Role struct {
	Object
	Rules []Rule `json:",omitempty"`
	// Labels are kept for ClusterRoles, which aggregation selects by label.
	Labels map[string]string `json:",omitempty"`
	// SpareLabels are those that nothing in its release selects, and that another member of a platform may.
	SpareLabels map[string]string `json:",omitempty"`
	// Selectors are those of the aggregation rule, as FormatSelector writes them.
	Selectors []string `json:",omitempty"`
	// Class is Patch or Quoted for a role that is less than its source's class says.
	Class Class `json:",omitempty"`
	// Partial says that the role may have rules that could not be read.
	Partial bool `json:",omitempty"`
}

// Binding is a RoleBinding or ClusterRoleBinding.
type Binding struct {
	Object
	// Role has a kind and a name only.
	Role     Ref
	Subjects []Ref `json:",omitempty"`
}

// Account is a ServiceAccount.
type Account struct {
	Object
	// CloudIdentity is the cloud role that an annotation ties the account to.
	CloudIdentity string `json:",omitempty"`
	// NoToken says that its pods get no token unless they ask for one.
	NoToken bool `json:",omitempty"`
}

// Workload is an object that runs pods.
type Workload struct {
	Object
	// Account is the service account of its pods, "default" if it names none.
	Account string
	Token   Mount `json:",omitempty"`
	// Privileged says that one of its containers has the run of the node.
	Privileged bool `json:",omitempty"`
}

// Mount says whether a workload's pods get a token for the API server. Where it is "", their account decides.
type Mount string

// The values of Mount.
const (
	Mounted    Mount = "mounted"
	NotMounted Mount = "not mounted"
)

// Namespace is a Namespace object that has a Pod Security level.
type Namespace struct {
	Object
	// Enforce is the level that pods must meet: privileged, baseline or restricted.
	Enforce string
}

// TokenSecret is a Secret that Kubernetes fills with a lasting token of an account of its namespace.
type TokenSecret struct {
	Object
	Account string
}

// Objects is everything of interest in a piece of text.
type Objects struct {
	Roles     []Role     `json:",omitempty"`
	Bindings  []Binding  `json:",omitempty"`
	Accounts  []Account  `json:",omitempty"`
	Workloads []Workload `json:",omitempty"`
	// Namespaces and TokenSecrets are context: they grant nothing, and decide where grants lead.
	Namespaces   []Namespace   `json:",omitempty"`
	TokenSecrets []TokenSecret `json:",omitempty"`
	// ClusterScoped lists the custom resources defined without a namespace.
	ClusterScoped []GroupResource `json:",omitempty"`
	// Namespaced lists the other custom resources.
	Namespaced []GroupResource `json:",omitempty"`
	Problems   []Problem       `json:",omitempty"`
	Gaps       []Gap           `json:",omitempty"`
}

// String spells r as "Role/namespace/name" or "ClusterRole/name".
func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind + "/" + r.Name
	}
	return r.Kind + "/" + r.Namespace + "/" + r.Name
}

// CompareRefs orders by name, kind and namespace.
func CompareRefs(a, b Ref) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace))
}

// AsWritten returns the object's name and namespace in the file that states it.
func (o Object) AsWritten() Ref {
	if o.Authored == (Ref{}) {
		return o.Ref
	}
	return o.Authored
}

// IsKnownNamespace reports whether namespace names a real one. So does one that an option's setting names, which
// is any that its user likes, and not the install's own.
func IsKnownNamespace(namespace string) bool {
	return namespace != "" && !placeholder.IsNamespace(strings.ReplaceAll(namespace, UnknownValue, ""))
}

// MayBeSameNamespace reports whether two namespaces could be one at install time. Those of two members of a
// platform are not taken to be.
func MayBeSameNamespace(a, b string) bool {
	if IsMemberNamespace(a) && IsMemberNamespace(b) {
		return a == b
	}
	return a == b || !IsKnownNamespace(a) || !IsKnownNamespace(b)
}

// SameUpToPrefix reports whether one name is the other with words put before it.
func SameUpToPrefix(a, b string) bool {
	return a == b || strings.HasSuffix(a, "-"+b) || strings.HasSuffix(b, "-"+a)
}

// Empty reports whether nothing was found.
func (o *Objects) Empty() bool { return !o.HasContext() && o.emptyButForContext() }

// HasContext reports whether there is a Namespace or a token Secret.
func (o *Objects) HasContext() bool { return len(o.Namespaces)+len(o.TokenSecrets) > 0 }

func (o *Objects) emptyButForContext() bool {
	return len(o.Roles)+len(o.Bindings)+len(o.Accounts)+len(o.Workloads)+len(o.ClusterScoped)+len(o.Namespaced)+
		len(o.Problems)+len(o.Gaps) == 0
}

// All points at what every object shares: first those of WithoutContext, then the Namespaces and token Secrets.
func (o *Objects) All() []*Object {
	all := o.WithoutContext()
	for i := range o.Namespaces {
		all = append(all, &o.Namespaces[i].Object)
	}
	for i := range o.TokenSecrets {
		all = append(all, &o.TokenSecrets[i].Object)
	}
	return all
}

// WithoutContext points at what the roles, bindings, accounts and workloads share, in that order.
func (o *Objects) WithoutContext() []*Object {
	var all []*Object
	for i := range o.Roles {
		all = append(all, &o.Roles[i].Object)
	}
	for i := range o.Bindings {
		all = append(all, &o.Bindings[i].Object)
	}
	for i := range o.Accounts {
		all = append(all, &o.Accounts[i].Object)
	}
	for i := range o.Workloads {
		all = append(all, &o.Workloads[i].Object)
	}
	return all
}

// Add appends everything in more.
func (o *Objects) Add(more Objects) {
	o.Roles = append(o.Roles, more.Roles...)
	o.Bindings = append(o.Bindings, more.Bindings...)
	o.Accounts = append(o.Accounts, more.Accounts...)
	o.Workloads = append(o.Workloads, more.Workloads...)
	o.Namespaces = append(o.Namespaces, more.Namespaces...)
	o.TokenSecrets = append(o.TokenSecrets, more.TokenSecrets...)
	o.ClusterScoped = append(o.ClusterScoped, more.ClusterScoped...)
	o.Namespaced = append(o.Namespaced, more.Namespaced...)
	o.Problems = append(o.Problems, more.Problems...)
	o.Gaps = append(o.Gaps, more.Gaps...)
}

// Relocated returns a copy with every location passed through move. Cached objects are shared, so they are never
// edited.
func (o Objects) Relocated(move func(Location) Location) Objects {
	o.Roles = edited(o.Roles, func(role *Role) {
		role.At = move(role.At)
		role.Rules = edited(role.Rules, func(r *Rule) { r.At = move(r.At) })
	})
	o.Bindings = edited(o.Bindings, func(b *Binding) { b.At = move(b.At) })
	o.Accounts = edited(o.Accounts, func(a *Account) { a.At = move(a.At) })
	o.Workloads = edited(o.Workloads, func(w *Workload) { w.At = move(w.At) })
	o.Namespaces = edited(o.Namespaces, func(n *Namespace) { n.At = move(n.At) })
	o.TokenSecrets = edited(o.TokenSecrets, func(s *TokenSecret) { s.At = move(s.At) })
	o.Problems = edited(o.Problems, func(p *Problem) { p.At = move(p.At) })
	o.Gaps = edited(o.Gaps, func(g *Gap) { g.At = move(g.At) })
	return o
}

// Placed returns a copy of objects read from text that stands in the file at path, below the given number of lines.
func (o Objects) Placed(path string, linesBefore int) Objects {
	return o.Relocated(func(at Location) Location { return Location{path, at.Line + linesBefore} })
}

func edited[T any](items []T, edit func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		edit(&items[i])
	}
	return items
}
