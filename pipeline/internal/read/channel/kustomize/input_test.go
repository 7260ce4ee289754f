package kustomize

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
)

const (
	roleFile = `
-- app/role.yaml --
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules:
- {apiGroups: [""], resources: [pods], verbs: [get]}
`
	rolePatch = `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %s}
rules:
- {apiGroups: [""], resources: [nodes], verbs: [get]}
`
	start     = "-- app/kustomization.yaml --\n"
	listsRole = start + "resources: [role.yaml]\n"
	readsPods = "ClusterRole/reader: get pods"
)

func TestUntidyInput(t *testing.T) {
	for _, c := range []struct {
		name, archive string
		// want is the one permission, or "" for a root that cannot be built.
		want    string
		gap     string
		partial bool
	}{
		{name: "string patches", archive: listsRole + "patches: [p.yaml]\n-- app/p.yaml --\n" + fmt.Sprintf(rolePatch, "reader"),
			want: "ClusterRole/reader: get nodes"},
		{name: "repeated and unknown keys", archive: start + "resources: []\nresources: [role.yaml]\nimageTags: [{name: a, newTag: 1.2}]\nfavourite: 1",
			want: readsPods},
		{name: "unknown keys in a configuration", want: readsPods,
			archive: listsRole + "configurations: [c.yaml]\n-- app/c.yaml --\nvarReference: [{apiGroup: x, path: metadata/name}]\nother: []"},
		{name: "a template", archive: "-- app/kustomization.yaml.in --\nresources: [role.yaml]\nimages:\n- name: {{ image }}", want: readsPods},
		{name: "a template beside the file", archive: listsRole + "-- app/kustomization.yaml.in --\nnamePrefix: x-", want: readsPods},
		{name: "BOM and CRLF", archive: start + "\ufeffresources:\r\n- role.yaml\r", want: readsPods},
		{name: "a symlink inside the tree", archive: start + "resources: [link.yaml]\n-- app/link.yaml -> role.yaml --", want: readsPods},
		{name: "broken objects that are no RBAC", want: readsPods,
			archive: start + "resources: [role.yaml, b.yaml]\n-- app/b.yaml --\nkind: Deployment\nspec: [\n---\nkind: Service\n---\njust text"},
		{name: "broken patches for workloads", want: readsPods,
			archive: listsRole + "patches: [{path: b.yaml}, {path: absent.yaml, target: {kind: Job}}]\n-- app/b.yaml --\nkind: Deployment\nspec: ["},
		{name: "a patch for an absent workload", want: readsPods,
			archive: listsRole + "patches: [p.yaml]\n-- app/p.yaml --\n{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {serviceAccountName: b}}"},
		{name: "workloads that collide", want: readsPods,
			archive: start + "resources: [role.yaml, p.yaml, p.yaml]\n-- app/p.yaml --\n{apiVersion: v1, kind: Pod, metadata: {name: a}}"},
		{name: "an absent generator file", archive: listsRole + "secretGenerator: [{name: key, envs: [absent.env]}]", want: readsPods},

		{name: "an absent file", archive: start + "resources: [role.yaml, made.yaml]", want: readsPods,
			gap: "app/made.yaml:0 app/kustomization.yaml lists this path, which does not exist"},
		{name: "a folder without a kustomization", archive: start + "resources: [role.yaml, sub]\n-- app/sub/a.txt --", want: readsPods,
			gap: "app/sub/kustomization.yaml:0 app/kustomization.yaml lists a folder"},
		{name: "a path out of the tree", archive: start + "resources: [role.yaml, ../../x.yaml]", want: readsPods, gap: "leads out of the repository"},
		{name: "an absolute path", archive: start + "resources: [role.yaml, /role.yaml]", want: readsPods, gap: "leads out of the repository"},
		{name: "a symlink out of the tree", archive: start + "resources: [role.yaml, l.yaml]\n-- app/l.yaml -> ../../x.yaml --", want: readsPods,
			gap: "leads out of the repository"},
		{name: "a broken role", archive: start + "resources: [role.yaml, b.yaml]\n-- app/b.yaml --\nkind: Role\nrules: [", want: readsPods,
			gap: "app/b.yaml:2 the document cannot be read as YAML"},
		{name: "a role in UTF-16 without a mark", want: readsPods, gap: "app/b.yaml:1 the document cannot be read as YAML: YAML cannot hold NUL",
			archive: start + "resources: [role.yaml, b.yaml]\n-- app/b.yaml --\n" + unmarkedUTF16(fmt.Sprintf(rolePatch, "b"))},
		{name: "a patch in UTF-16 without a mark", want: readsPods, gap: "YAML cannot hold NUL", partial: true,
			archive: listsRole + "patches: [b.yaml]\n-- app/b.yaml --\n" + unmarkedUTF16(fmt.Sprintf(rolePatch, "reader"))},
		{name: "a kustomization in UTF-16 without a mark", archive: start + unmarkedUTF16("resources: [role.yaml]"), gap: "YAML cannot hold NUL"},
		{name: "a broken role patch", archive: listsRole + "patches: [b.yaml]\n-- app/b.yaml --\nkind: Role\nrules: [", want: readsPods,
			gap: "app/b.yaml:2 the patch cannot be read", partial: true},
		{name: "an absent patch for another role", archive: listsRole + "patches: [{path: p.yaml, target: {name: writer}}]", want: readsPods,
			gap: "app/p.yaml:0"},
		{name: "a plugin", archive: listsRole + "transformers: [t.yaml]\n-- app/t.yaml --\n{apiVersion: example.com/v1, kind: Mutator}",
			want: readsPods, gap: "app/t.yaml:1 the plugin Mutator is not run", partial: true},
		{name: "a patch for an absent role", want: readsPods, gap: "app/p.yaml:1 the patch sets rules of a role that is remote or not committed",
			archive: start + "resources: [role.yaml, made.yaml]\npatches: [p.yaml]\n-- app/p.yaml --\n" + fmt.Sprintf(rolePatch, "made")},

		{name: "a patch without its role", archive: listsRole + "patches: [p.yaml]\n-- app/p.yaml --\n" + fmt.Sprintf(rolePatch, "writer"),
			gap: "app/kustomization.yaml:0 kustomize cannot build this folder: no matches for Id ClusterRole.v1.rbac.authorization.k8s.io/writer"},
		{name: "a role listed twice", archive: start + "resources: [role.yaml, role.yaml]", gap: "already registered id: ClusterRole"},
		{name: "a broken kustomization", archive: start + "resources:\n- a\n\t- b", gap: "the kustomization cannot be read"},
		{name: "a list that is none", archive: start + "resources: role.yaml", gap: "resources has a value of the wrong type"},
		{name: "a cycle", archive: start + "resources: [role.yaml, ../b]\n-- b/kustomization.yaml --\nresources: [../app]", gap: "break the cycle"},
		{name: "layers without end", archive: start + "resources: [role.yaml, ../l0]\n" + doublingLayers(40), gap: "over the limit of 2000"},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := readArchive(t, c.archive+roleFile)
			source := sourceNamed(t, result, "app")
			equal(t, channeltest.Permissions(source.Roles), strings.FieldsFunc(c.want, func(rune) bool { return false })...)
			if gaps := strings.Join(gapsOf(source), "\n"); !strings.Contains(gaps, c.gap) || c.gap == "" && gaps != "" || strings.Contains(gaps, "input-") {
				t.Errorf("gaps = %q, want %q", gaps, c.gap)
			}
			if len(source.Roles) > 0 && source.Roles[0].Partial != c.partial {
				t.Errorf("partial = %t", !c.partial)
			}
			if built := len(result.Built) > 0; built != (c.want != "") {
				t.Errorf("built = %v", result.Built)
			}
		})
	}
}

func unmarkedUTF16(ascii string) string {
	return "\x00" + strings.Join(strings.Split(ascii, ""), "\x00")
}

func doublingLayers(count int) string {
	var archive strings.Builder
	for i := range count {
		fmt.Fprintf(&archive, "-- l%d/kustomization.yaml --\nresources: [../l%d, ../l%[2]d]\n", i, i+1)
	}
	return archive.String()
}

func TestNothingRemoteIsFetched(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	for entry, partial := range map[string]bool{
		"bases: ['%s/org/repo//config?ref=v1']":                                                false,
		"components: ['%s/org/repo//part']":                                                    true,
		"patches: [{path: '%s/p.yaml'}]":                                                       true,
		"patches: [{path: '%s/p.yaml', target: {kind: RoleBinding}}]":                          false,
		"patchesStrategicMerge: ['%s/p.yaml']":                                                 true,
		"replacements: [{path: '%s/r.yaml'}]":                                                  true,
		"configurations: ['%s/c.yaml']":                                                        true,
		"generators: ['%s/g.yaml']":                                                            false,
		"transformers: ['{apiVersion: builtin, kind: PatchTransformer, path: \"%s/p.yaml\"}']": true,
		"helmCharts: [{name: lantern, repo: '%s', version: 1.0.0}]":                            false,
	} {
		t.Run(entry, func(t *testing.T) {
			source := sourceNamed(t, readArchive(t, listsRole+fmt.Sprintf(entry, server.URL)+roleFile), "app")
			equal(t, channeltest.Permissions(source.Roles), readsPods)
			if len(source.Gaps) != 1 || !strings.Contains(source.Gaps[0].Reason, server.URL) || !strings.Contains(source.Gaps[0].Reason, "not fetched") ||
				source.Gaps[0].At != (rbac.Location{Path: "app/kustomization.yaml", Line: 2}) || source.Roles[0].Partial != partial {
				t.Errorf("gaps = %+v, partial = %t", source.Gaps, source.Roles[0].Partial)
			}
		})
	}
	if n := requests.Load(); n > 0 {
		t.Errorf("%d requests", n)
	}
}

func TestUnreadPatchesReachOnlyTheirLayer(t *testing.T) {
	source := sourceNamed(t, readArchive(t, `
-- all/kustomization.yaml --
resources: [../app, own.yaml]
-- all/own.yaml --
`+fmt.Sprintf(rolePatch, "own")+listsRole+"patches: [absent.yaml]"+roleFile), "all")
	var got []string
	for _, role := range source.Roles {
		got = append(got, fmt.Sprint(role.Name, " ", role.Partial))
	}
	equal(t, got, "reader true", "own false")
}

func TestACustomSchemaEndsWithItsBuild(t *testing.T) {
	schema := `{"definitions": {"role": {"x-kubernetes-group-version-kind": [{"group": "rbac.authorization.k8s.io", "version": "v1", "kind": "ClusterRoleBinding"}],
		"properties": {"subjects": {"type": "array", "items": {}, "x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "name"}}}}}`
	binding := "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nmetadata: {name: b}\nroleRef: {kind: ClusterRole, name: view}\n" +
		"subjects: [{kind: Group, name: %s}]\n"
	const lists = "resources: [../b.yaml]\npatches: [{path: ../p.yaml}]\n"
	result := readArchive(t, "-- custom/kustomization.yaml --\n"+lists+"openapi: {path: s.json}\n-- custom/s.json --\n"+schema+
		"\n-- plain/kustomization.yaml --\n"+lists+"-- b.yaml --\n"+fmt.Sprintf(binding, "first")+"-- p.yaml --\n"+fmt.Sprintf(binding, "second"))
	equal(t, summary(sourceNamed(t, result, "custom").Objects), "ClusterRoleBinding/b gives ClusterRole/view to [Group/second Group/first]")
	equal(t, summary(sourceNamed(t, result, "plain").Objects), "ClusterRoleBinding/b gives ClusterRole/view to [Group/second]")
}

func TestAValueThatLooksLikeTheSlotOfAnOriginIsLeftAlone(t *testing.T) {
	const role = `---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: same, namespace: %s, annotations: {a: "` + originSlot + `"}}
rules: [{apiGroups: [""], resources: [%s], verbs: [get]}]
`
	result := readArchive(t, "-- app/kustomization.yaml --\nresources: [roles.yaml]\n-- app/roles.yaml --\n"+
		fmt.Sprintf(role, "east", "pods")+fmt.Sprintf(role, "west", "secrets"))
	equal(t, channeltest.Permissions(sourceNamed(t, result, "app").Roles),
		"Role/east/same: get pods", "Role/west/same: get secrets")
}
