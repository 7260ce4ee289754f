package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
)

const (
	jsonnetRole = "{\n  kind: 'ClusterRole',\n  rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['list', 'get'] }],\n}\n"
	yamlRole    = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: mill}\n" +
		"rules:\n- apiGroups: ['']\n  resources: [pods]\n  verbs: [get, list]\n"
)

func TestOtherLanguagesLeaveAGap(t *testing.T) {
	for name, text := range map[string]string{
		"role.jsonnet":   jsonnetRole,
		"role.libsonnet": "policyRule.new() + policyRule.withResources(['pods']) + policyRule.withVerbs(['get'])",
		"bind.jsonnet":   "{kind: 'ClusterRoleBinding', roleRef: {kind: 'ClusterRole', name: $.name}, subjects: []}",
		"role.cue":       "kind: \"Role\"\nrules: [{\n\tresources: [\"pods\"]\n\tverbs: [\n\"*\"]\n}]",
		"role.tf":        "resource \"kubernetes_role\" \"a\" {\n rule {\n resources = [\"pods\"]\n verbs     = [\"get\"]\n}}",
		"bind.tf":        "resource \"kubernetes_role_binding\" \"a\" {\n role_ref {\n name = \"admin\"\n}\n subject {}\n}",
		"role.py":        "V1PolicyRule(api_groups=[''], resources=['pods'], verbs=['get'])",
		"Roles.java":     `new PolicyRuleBuilder().withResources("pods").withVerbs("get").build()`,
		"role.rs":        `PolicyRule { resources: Some(vec!["pods".into()]), verbs: vec!["get".into()] }`,
		"heredoc.sh":     "cat <<EOF | kubectl apply -f -\nkind: Role\nrules:\n- resources:\n  - pods\n  verbs:\n  - get\nEOF",
		"command.sh":     "kubectl -n x create clusterrolebinding a --clusterrole=cluster-admin --user=b",
		"role.tpl":       yamlRole,
	} {
		if sources := sourcesOf(t, "-- "+name+" --\n"+text); len(sources) != 1 || len(sources[0].Gaps) != 1 {
			t.Errorf("%s: got %+v", name, sources)
		}
	}
}

func TestMentionsLeaveNone(t *testing.T) {
	for name, text := range map[string]string{
		"README.md":      yamlRole,
		"test_roles.py":  jsonnetRole,
		"roles.spec.ts":  jsonnetRole,
		"comment.sh":     "# " + strings.ReplaceAll(yamlRole, "\n", "\n# "),
		"hint.sh":        "echo 'run kubectl create clusterrolebinding a'",
		"kinds.jsonnet":  "{ match: { kinds: ['ClusterRole', 'RoleBinding'], verbs: ['get'] } }",
		"audit.jsonnet":  "{ rules: [{ level: 'None', resources: ['events'], verbs: ['get'] }] }",
		"schema.cue":     "#PolicyRule: {\n resources?: [...string]\n verbs: [...string]\n}",
		"types.ts":       "interface RoleBinding { roleRef: { name: string }; subjects: S[]; resources: R; verbs: string[] }",
		"read.py":        "if isinstance(b, V1RoleBinding): print(b.role_ref.name, subjects=b.subjects)",
		"schema.jsonnet": "{ kind: 'RoleBinding', roleRef: { properties: { name: { type: 'string' } } }, subjects: {} }",
	} {
		if sources := sourcesOf(t, "-- "+name+" --\n"+text); len(sources) > 0 {
			t.Errorf("%s: got %+v", name, sources)
		}
	}
}

func TestCommittedOutputMakesTheGapANote(t *testing.T) {
	for output, want := range map[string]string{
		"-- out/role.yaml --\n" + yamlRole:                                       "0 gaps, 1 notes",
		"-- out/role.yaml --\n" + strings.Replace(yamlRole, "get, ", "", 1):      "1 gaps, 0 notes",
		"-- out/role.yaml --\n" + strings.Replace(yamlRole, "[pods]", "[pv]", 1): "1 gaps, 0 notes",
		"-- test/role.yaml --\n" + yamlRole:                                      "1 gaps, 0 notes",
		"-- templates/role.yaml --\n" + yamlRole:                                 "1 gaps, 0 notes",
	} {
		source := sourcesOf(t, "-- a.jsonnet --\n"+jsonnetRole+output)[0]
		if got := fmt.Sprintf("%d gaps, %d notes", len(source.Gaps), len(source.Notes)); got != want {
			t.Errorf("beside %s: got %s, want %s", output, got, want)
		}
	}
}

func TestImportsFeedAGap(t *testing.T) {
	content := func(imported, other string) string {
		return sourcesOf(t, "-- a.jsonnet --\n(import 'lib/b.libsonnet') + "+jsonnetRole+
			"-- lib/b.libsonnet --\n(import '../a.jsonnet') + (import 'c.libsonnet')\n"+
			"-- lib/c.libsonnet --\n"+imported+"\n-- lib/d.libsonnet --\n"+other)[0].Gaps[0].Content
	}
	if content("1", "1") == content("2", "1") || content("1", "1") != content("1", "2") {
		t.Error("the content must follow the imported files, and no others")
	}
}

func TestConditionalNamesAreAGap(t *testing.T) {
	const rule = "- apiGroups: ['']\n  resources: [secrets]\n  verbs: [get]\n"
	for text, want := range map[string]int{
		rule + "{{ if .A }}\n  resourceNames: [tls]\n{{ end }}":                                1,
		rule + "  resourceNames:\n{{- range .Names }}\n  - {{ . }}\n{{- end }}":                1,
		rule + "{% if a %}\n  resourceNames: [tls]\n{% endif %}":                               1,
		"{{ if .A }}\n" + rule + "{{ with .B }}\n  resourceNames: [tls]\n{{ end }}\n{{ end }}": 1,
		"{{ if .A }}\n" + rule + "  resourceNames: [tls]\n{{ end }}":                           0,
		rule + "  resourceNames:\n  - tls\n{{ if .A }}\n  - ca\n{{ end }}":                     0,
		rule + "{{ if .A }}\n  # b\n{{ end }}\n  resourceNames: [tls]":                         0,
	} {
		if got := Parse([]byte(yamlRole + text)); len(got.Gaps) != want || got.Roles[0].Partial != (want > 0) {
			t.Errorf("%s\ngot %+v", text, got.Gaps)
		}
	}
}

func sourcesOf(t *testing.T, archive string) []rbac.Source {
	t.Helper()
	return channeltest.Read(t, Channel, channeltest.Release(channeltest.Tree(archive))).Sources
}
