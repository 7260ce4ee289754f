package drift

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	f "github.com/rbacledger/rbacledger/pipeline/internal/testkit/fixture"
)

func TestFind(t *testing.T) {
	file := func(name string, rules ...string) rbac.Source { return f.File(name, f.Role("r", rules...)) }
	chart := func(rules ...string) rbac.Source { return f.Source("helm", "chart", f.Role("r", rules...)) }
	overlay := func(name string, rules ...string) rbac.Source {
		return f.Source("kustomize", name, f.Role("r", rules...))
	}
	namespaced := func(s *rbac.Source) { s.Bindings[0].Kind, s.Bindings[0].Namespace = rbac.KindRoleBinding, "ops" }
	bind := f.Bind("r", "ops/bot")
	type release = []rbac.Source
	for name, c := range map[string]struct {
		sources release
		want    []string
	}{
		"both ways": {release{file("a.yaml", "get pods", "get nodes"), chart("* pods")},
			[]string{"a.yaml has get nodes, unlike chart", "chart has * pods, unlike a.yaml"}},
		"two overlays":         {release{overlay("a", "get pods"), overlay("b", "get nodes")}, nil},
		"a copy that is stale": {release{file("a/r.yaml", "get pods", "get nodes"), file("b/r.yaml", "get pods")}, []string{"a/r.yaml has get nodes, unlike b/r.yaml"}},
		"two roles, one name":  {release{file("a/r.yaml", "get pods"), file("b/r.yaml", "get nodes")}, nil},
		"cluster and namespace": {release{f.File("a.yaml", f.Role("r", "get pods", "get nodes"), bind),
			f.Source("helm", "chart", f.Role("r", "get pods"), bind, namespaced)}, nil},
		"a namespace in a name": {release{file("a.yaml", "get secrets svc.ops.tls"), chart("get secrets svc.{{namespace}}.tls")}, nil},
		"another name":          {release{file("a.yaml", "get secrets svc.ops.ca"), chart("get secrets svc.{{namespace}}.tls", "get secrets svc.ops.ca")}, []string{"chart has get secrets named svc.{{namespace}}.tls, unlike a.yaml"}},
		"a sibling's part": {release{file("a.yaml", "get pods", "get nodes", "get jobs"), chart("get pods"),
			f.Source("helm", "sibling", f.Role("s", "get nodes"))}, []string{"a.yaml has get jobs, unlike chart"}},
	} {
		surface := roles.Build(f.Inventory(c.sources...))
		var got []string
		for _, d := range Find(surface, access.Resolve(surface)) {
			for _, g := range d.Set.Grants() {
				got = append(got, d.Present.Source.Name+" has "+g.String()+", unlike "+d.Absent.Source.Name)
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
