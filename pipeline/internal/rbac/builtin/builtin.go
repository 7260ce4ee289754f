// Package builtin knows what every cluster has before anything is installed: roles, bindings and resources.
package builtin

import (
	"embed"
	"encoding/json"
	"strings"
	"sync"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

//go:generate go run ./generate data
//go:generate go test . -update

//go:embed data
var data embed.FS

// Resource is a resource or subresource that Kubernetes serves, or serves once a feature is turned on.
type Resource struct {
	rbac.GroupResource
	ClusterScoped bool `json:",omitempty"`
	// Aliases are the singular and short names that kubectl accepts.
	Aliases []string `json:",omitempty"`
}

var (
	roles     = table[rbac.Role]("roles")
	bindings  = table[rbac.Binding]("bindings")
	resources = table[Resource]("resources")
	versions  = table[string]("apiversions")

	// virtual holds cluster-scoped resources that only the authorizer knows, so discovery does not list them.
	virtual = []rbac.GroupResource{
		{Resource: "groups"},
		{Resource: "users"},
		{Group: "authentication.k8s.io", Resource: "uids"},
		{Group: "authentication.k8s.io", Resource: "userextras"},
		{Group: "certificates.k8s.io", Resource: "signers"},
	}

	clusterScoped = sync.OnceValue(func() map[rbac.GroupResource]bool {
		scoped := map[rbac.GroupResource]bool{}
		for _, r := range virtual {
			scoped[r] = true
		}
		for _, r := range resources() {
			scoped[r.GroupResource] = r.ClusterScoped
		}
		return scoped
	})
)

// Version returns the version of the API server that the tables were read from.
func Version() string { return strings.TrimSpace(read("version.txt")) }

// Roles returns the bootstrap roles. Aggregated ones have selectors and no rules. The caller must not change them.
func Roles() []rbac.Role { return roles() }

// Bindings returns the bootstrap bindings. The caller must not change them.
func Bindings() []rbac.Binding { return bindings() }

// APIVersions returns what a default cluster serves, as group/version and as group/version/Kind.
// The caller must not change them.
func APIVersions() []string { return versions() }

// IsClusterScoped reports whether r is a built-in resource without a namespace, or a subresource of one.
func IsClusterScoped(r rbac.GroupResource) bool {
	r.Resource, _, _ = strings.Cut(r.Resource, "/")
	return clusterScoped()[r]
}

// table parses a data file on first use. The files are fixed at build time, and the tests fail on one that does not
// parse.
func table[T any](name string) func() []T {
	return sync.OnceValue(func() []T {
		var rows []T
		if json.Unmarshal([]byte(read(name+".json")), &rows) != nil {
			return nil
		}
		return rows[:len(rows):len(rows)]
	})
}

func read(name string) string {
	text, _ := data.ReadFile("data/" + name)
	return string(text)
}
