package main

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

const (
	permissionText = "verb || ' ' || ifnull(url, resource || iif(api_group = '', '', '.' || api_group) || ifnull(' named ' || resource_name, ''))"
	allPermissions = "SELECT role, " + permissionText + " FROM permissions ORDER BY 1, 2"
	allAccess      = "SELECT subject_namespace, subject, in_namespace, " + permissionText + " FROM access ORDER BY 1, 2, 3, 4"
	allGaps        = "SELECT path, line FROM gaps ORDER BY 1, 2"
)

func findingsOf(rules ...string) string {
	return "SELECT rule, path, line FROM findings WHERE rule IN ('" + strings.Join(rules, "', '") + "') ORDER BY 2, 3, 1"
}

func readCase(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/cases/" + name + ".txtar")
	must(t, err)
	return string(text)
}

// Each file under testdata/cases starts with its right answer in words.
func TestCases(t *testing.T) {
	t.Parallel()
	type rowsByQuery = map[string][]string
	for name, want := range map[string]rowsByQuery{
		"aggregation-chain": {
			allAccess: {"farm|picker|-|get apples.orchard.example"},
			"SELECT role FROM findings WHERE rule = 'overwritten-rules'":                                        {"orchard"},
			"SELECT into_role FROM aggregation WHERE role = 'orchard-leaf' AND into_role_id IS NULL ORDER BY 1": {"admin", "edit", "view"},
		},
		"builtin-role-wrong-namespace": {
			allAccess: {"gauge|meter|-|create subjectaccessreviews.authorization.k8s.io", "gauge|meter|-|create tokenreviews.authentication.k8s.io"},
			findingsOf("dangling-role", "invalid-object"): {"dangling-role|config/rbac.yaml|19"},
		},
		"default-account-two-namespaces": {
			"SELECT subject_namespace, subject, role, verb FROM access ORDER BY 1":                       {"east|default|tide-read|get", "west|default|tide-write|update"},
			"SELECT count(*) FROM findings WHERE rule = 'invalid-object' AND message LIKE '%tide-lost%'": {"1"},
		},
		"foreign-role-kind": {
			allPermissions: {"baker|get configmaps"}, allGaps: nil,
			"SELECT kind, namespace, path FROM declarations": {"Role|oven|deploy/rbac.yaml"},
		},
		"helm-capabilities": {
			allPermissions: {"beacon|get deployments.apps", "beacon|get pods"},
			"SELECT DISTINCT kind FROM source_notes WHERE note LIKE '%cluster%'": {"assumed"},
		},
		"kustomize-helmcharts": {allPermissions: {"lantern|list secrets", "wick|get pods"}, allGaps: nil},
		"legacy-api-versions": {
			allPermissions: {"relic|get pods", "view|get secrets"},
			"SELECT role, role_kind, role_id, subject_kind, subject FROM bindings":       {"view|ClusterRole|-|User|curator"},
			"SELECT DISTINCT resource FROM access WHERE resource IN ('secrets', 'pods')": {"pods"},
			findingsOf("removed-api-version", "invalid-object"):                          {"removed-api-version|deploy/beta.yaml|2"},
		},
		"marker-colon": {
			allPermissions: {"{{roleName}}|bind clusterroles.rbac.authorization.k8s.io named kiln:reader",
				"{{roleName}}|get clusterroles.rbac.authorization.k8s.io named kiln:auditor"},
			findingsOf("malformed-marker"): nil,
		},
		"marker-in-doc-comment": {
			allPermissions: {"{{roleName}}|get kilns.pottery.example"},
			"SELECT line FROM markers WHERE ignored IS NOT NULL ORDER BY 1":      {"6", "8", "11", "14"},
			"SELECT line FROM findings WHERE rule = 'ignored-marker' ORDER BY 1": {"6", "8", "11", "14"},
		},
		"marker-literal-text": {
			"SELECT " + permissionText + " FROM permissions ORDER BY 1": {
				"get deployments;daemonsets.apps", "get pods", "get services.''", "list // needed for the cache pods", "watch jobs", "watch jobs.batch"},
			"SELECT DISTINCT line FROM findings WHERE rule = 'malformed-marker' ORDER BY 1": {"3", "4", "5"},
		},
		"marker-no-group": {
			allPermissions: {"{{roleName}}|watch pods"},
			"SELECT line FROM findings WHERE rule = 'malformed-marker' ORDER BY 1": {"3", "4"},
		},
		"marker-urls-dropped": {
			allPermissions:                      {"manager-role|list nodes"},
			"SELECT DISTINCT role FROM markers": {"manager-role"},
			"SELECT present_in, absent_in, url, since FROM drift ORDER BY url": {"markers|manifest|/debug/*|v1.0.0", "markers|manifest|/stats|v1.0.0"},
		},
		"merge-key-order": {
			allPermissions:               {"twin|get pods", "twin|get secrets"},
			findingsOf("ambiguous-yaml"): {"ambiguous-yaml|deploy/rbac.yaml|12"},
		},
		"names-apply-per-rule": {
			"SELECT " + permissionText + " FROM permissions ORDER BY 1": {"create configmaps named courier-lock", "create pods/exec named courier-0",
				"get configmaps named courier-lock", "get secrets named courier-pull", "get services named *", "list secrets"},
			"SELECT count(*) FROM findings WHERE rule = 'matches-nothing' AND message LIKE '%*%'": {"1"},
		},
		"rolebinding-to-clusterrole": {allAccess: {"office|clerk|books|get namespaces", "office|clerk|books|get secrets"}},
		"subresource-wildcards": {
			"SELECT " + permissionText + " FROM permissions ORDER BY 1":    {"create */*", "get *.batch", "get pods/*", "update */scale.apps"},
			"SELECT count(*) FROM findings WHERE rule = 'matches-nothing'": {"2"},
			findingsOf("pods-exec", "pods-create", "pods-log-read"):        nil,
		},
		"wildcard-in-own-group": {
			allAccess: {"mill|loom|-|* *.weaving.example"},
			"SELECT count(*) FROM findings WHERE severity IN ('critical', 'high')": {"0"},
		},
		"yaml-scalar-types": {
			allPermissions:               {"archive|get configmaps named 2031-05-06"},
			allGaps:                      {"deploy/bool.yaml|2", "deploy/label.yaml|2"},
			findingsOf("invalid-object"): {"invalid-object|deploy/bool.yaml|2", "invalid-object|deploy/label.yaml|2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := synced(t, readCase(t, name))
			for query, rows := range want {
				w.expect(query, rows...)
			}
		})
	}
}

func TestCaseMultiDocumentCRLF(t *testing.T) {
	t.Parallel()
	text := string(txtar.Parse([]byte(readCase(t, "multi-document-crlf"))).Files[0].Data)
	w := synced(t, "-- deploy/all.yaml --\n\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
	w.expect(allPermissions, "first|get pods", "second|get services")
	w.expect("SELECT role, class, line FROM declarations ORDER BY line", "first|shipped|6", "quoted|quoted|22", "second|shipped|31")
	w.expect(allGaps)
}

func TestCaseRegroupedSamePermissions(t *testing.T) {
	t.Parallel()
	files := txtar.Parse([]byte(readCase(t, "regrouped-same-permissions"))).Files
	w := synced(t, roleFile+string(files[0].Data), roleFile+string(files[1].Data))
	w.expect("SELECT count(DISTINCT tag) FROM permissions WHERE resource = 'deployments' AND verb = '*'", "2")
	w.expect(allChanges)
}

func TestCaseNestedAndAnnotatedTags(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	r.release("v1.0.0", roleFile+clusterRole("anvil", "get pods"))
	r.git("tag", "-a", "-m", "annotated", "v1.0.1")
	r.git("-c", "advice.nestedTag=false", "tag", "-a", "-m", "nested", "v1.0.2", "v1.0.1")
	r.git("tag", "notes", "HEAD:config/rbac/role.yaml")
	r.git("tag", "v9.9.9", "HEAD:config")
	w.ok("sync")
	w.expect("SELECT tag, role, verb FROM permissions ORDER BY 1", "v1.0.0|anvil|get", "v1.0.1|anvil|get", "v1.0.2|anvil|get")
	w.expect(allChanges)
	w.expect("SELECT tag, reason FROM ignored_tags ORDER BY 1", "notes|it is not a version", "v9.9.9|it does not point at a commit")
}
