package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

const (
	head     = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: r\n"
	role     = head + "rules:\n- apiGroups: ['']\n  resources: [pods]\n  verbs: [get]\n"
	jsonRole = `{"apiVersion": "rbac.authorization.k8s.io\/v1", "kind": "ClusterRole", "metadata": {"name": "r"},` + "\n\t" +
		`"rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]}`
	getPods = "ClusterRole/r: get pods"
)

func summary(o rbac.Objects) []string {
	lines := channeltest.Permissions(o.Roles)
	for _, gap := range o.Gaps {
		lines = append(lines, fmt.Sprint("gap ", gap.At.Line))
	}
	for _, problem := range o.Problems {
		lines = append(lines, problem.Rule)
	}
	return lines
}

func indented(by string) string { return by + strings.ReplaceAll(role, "\n", "\n"+by) + "\n" }

func utf16(t *testing.T, text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := "# note\n---\n" + role + "---\n" + role
	want := Parse([]byte(clean))
	for name, text := range map[string]string{
		"CRLF":                    strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                      strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":                     "\ufeff" + clean,
		"UTF-16":                  utf16(t, strings.ReplaceAll(clean, "\n", "\r\n"), unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":                utf16(t, clean, unicode.BigEndian, unicode.UseBOM),
		"a mark on each document": strings.ReplaceAll(clean, "---\n", "---\n\ufeff"),
		"trailing blanks":         strings.ReplaceAll(clean, "\n", " \t\n"),
		"no last newline":         strings.TrimSpace(clean),
	} {
		if diff := cmp.Diff(want, scan("", []byte(text)).Objects); diff != "" || len(want.Roles) != 2 {
			t.Errorf("%s: %s", name, diff)
		}
	}
	for name, text := range map[string]string{"tabs": strings.ReplaceAll(role, "  ", "\t"), "Latin-1": role + "# caf\xe9\n"} {
		if got := Parse([]byte(text)); len(got.Gaps) != 1 || !strings.Contains(got.Gaps[0].Reason, map[string]string{"tabs": "tab", "Latin-1": "UTF-8"}[name]) {
			t.Errorf("%s gave %+v", name, got)
		}
	}
}

func TestParse(t *testing.T) {
	item := "- metadata: {name: r}\n  rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]\n"
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"JSON":                 {jsonRole, []string{getPods}},
		"a stream of JSON":     {`{"kind": "Namespace"}` + "\n" + jsonRole, []string{getPods}},
		"large JSON":           {jsonRole + strings.Repeat(" ", maxSpeculativeSize), []string{getPods}},
		"broken JSON":          {jsonRole[:len(jsonRole)-1], []string{"gap 1"}},
		"indented":             {indented("  "), []string{getPods}},
		"a list":               {"apiVersion: v1\nkind: List\nitems:\n-\n" + indented("  "), []string{getPods}},
		"a typed list":         {"apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleList\nitems:\n" + item, []string{getPods}},
		"a template's objects": {"apiVersion: template.openshift.io/v1\nkind: Template\nobjects:\n-\n" + indented("  "), []string{getPods}},
		"a kind by alias":      {strings.Replace(role, "kind: ClusterRole\nmetadata:\n", "metadata:\n  labels: {a: &k ClusterRole}\n", 1) + "kind: *k\n", []string{getPods}},
		"a null item":          {head + "rules:\n- apiGroups:\n  -\n  resources: [pods]\n  verbs: [get]\n", []string{getPods}},
		"placeholders": {head + "rules:\n- apiGroups: ['']\n  resources: [{{ .Kind }}]\n  resourceNames: [${NAME}-tls]\n  verbs: [get]\n",
			[]string{"ClusterRole/r: get {{ .Kind }} named ${NAME}-tls"}},
		"a conditional rule":       {role + "{{- if .Extra }}\n- {nonResourceURLs: [/x], verbs: [get]}\n{{- end }}\n", []string{"ClusterRole/r: get /x", getPods}},
		"rules from a template":    {role + "{{ toYaml .Rules }}\n", []string{getPods, "gap 9"}},
		"all rules in a variable":  {head + "rules: {{ .Rules }}\n", []string{"gap 2"}},
		"braces in two comments":   {strings.Replace(role, "rules:\n", "rules: # {{\n", 1) + "# }}\n", []string{getPods}},
		"a misspelt restriction":   {role + "  resourcenames: [a]\n", []string{getPods, "invalid-object"}},
		"a repeated key":           {role + "  verbs: [list]\n", []string{"ClusterRole/r: list pods", "ambiguous-yaml"}},
		"text after an end marker": {"a: b\n...\n" + role, []string{getPods, "ambiguous-yaml"}},
		"a glued separator":        {"a: b\n---" + role, []string{getPods}},
		"a bare star":              {strings.Replace(role, "[get]", "[*]", 1) + "---\n" + role, []string{getPods, "gap 8"}},
		"a wrong kind":             {strings.Replace(role, "ClusterRole", "Clusterrole", 1), []string{"gap 2", "invalid-object"}},
		"a wrong key":              {strings.Replace(role, "kind", "Kind", 1), []string{"gap 1", "invalid-object"}},
		"no version":               {strings.SplitN(role, "\n", 2)[1], []string{"gap 1", "invalid-object"}},
		"an embedded role":         {"apiVersion: work.example/v1\nkind: Work\nspec:\n  manifest:\n" + indented("    "), []string{"gap 2"}},
		"another broken document":  {"kind: Deployment\nspec: {\n---\n" + role, []string{getPods}},
		"a reference to a role":    {"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\npatches:\n- target: {kind: ClusterRole}\n  patch: verbs\n", nil},
	} {
		if diff := cmp.Diff(c.want, summary(Parse([]byte(c.text)))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestLimits(t *testing.T) {
	many := "[" + strings.Repeat("x, ", 400) + "z]"
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	for reason, text := range map[string]string{
		"aliasing":     role + bomb,
		"expands it":   role + "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, x, ", 10_000) + "]",
		"values":       role + "x: [" + strings.Repeat("a,", 500_000) + "]",
		"depth":        role + "x: " + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000),
		"rule expands": head + "rules: [{apiGroups: " + many + ", resources: " + many + ", verbs: " + many + "}]",
		"role expands": head + "rules:\n" + strings.Repeat("- {apiGroups: [a], resources: "+many+", verbs: "+many[:601]+"z]}\n", 5),
		"MiB":          role + strings.Repeat("# padding\n", yamltext.MaxDocumentSize/10),
	} {
		if got := Parse([]byte(text)); len(got.Gaps) != 1 || !strings.Contains(got.Gaps[0].Reason, reason) {
			t.Errorf("want one gap about %q, got %+v", reason, got.Gaps)
		}
	}
}

func TestALargeBundle(t *testing.T) {
	definition := "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  group: a.example\n  names:\n    plural: things\n  scope: Cluster\n  versions:\n" +
		strings.Repeat("  - schema: {description: 'the kind: ClusterRole of a thing, with verbs'}\n", 15_000) + "---\n"
	bundle := strings.Repeat(definition, 40)
	got := Parse([]byte(bundle + role))
	if len(bundle) < 40<<20 || len(got.Gaps) > 0 || len(got.ClusterScoped) != 40 || got.Roles[0].At.Line != strings.Count(bundle, "\n")+2 {
		t.Errorf("%d bytes gave %+v", len(bundle), got)
	}
}

func TestADefinitionKeepsItsScopeWhateverElseItHolds(t *testing.T) {
	const scope = "  group: a.example\n  names:\n    plural: things\n  scope: Cluster\n"
	want := []rbac.GroupResource{{Group: "a.example", Resource: "things"}}
	for _, body := range []string{
		"spec:\n" + scope,
		"spec: {group: a.example, names: {plural: things}, scope: Cluster}\n",
		"spec: # all\n\n# of it\n  'group': a.example\n  names: {plural: things}\n  \"scope\" : Cluster",
		"spec:\n  conversion:\n    caBundle: %CA%\n" + scope,
		"spec:\n" + scope + "  conversion: {caBundle: @CA@}\n",
		"spec:\n{{- if .a }}\n  conversion: {}\n{{- end }}\n" + scope,
		"spec:\n" + scope + "{{- if .a }}\n  conversion: {}\n{{- end }}\n",
		"spec:\n  a: 'b\n c\n   d'\n" + scope,
		"metadata: {name: &n a}\nspec:\n  versions: [{name: *n}]\n" + scope,
		"spec:\n  versions:\n  - schema:\n      openAPIV3Schema:\n        a: &a b\n  - name: *a\n" + scope,
		"spec:\n  validation:\n    openAPIV3Schema:\n      description: 'a\n b'\n" + scope,
		"spec:\n" + scope + "status:\n  scope: Namespaced\n",
		"spec:\n  group: a.example\n" + scope,
	} {
		text := "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n" + body
		if diff := cmp.Diff(want, Parse([]byte(text)).ClusterScoped); diff != "" {
			t.Errorf("%q (-want +got):\n%s", body, diff)
		}
		if got := Parse([]byte(strings.Replace(text, ": Cluster", ": Namespaced", 1))).ClusterScoped; len(got) > 0 {
			t.Errorf("%q, namespaced, gave %v", body, got)
		}
	}
}

func TestALargeList(t *testing.T) {
	padding := strings.Repeat("x", 1<<20)
	item := "- apiVersion: v1\n  kind: ConfigMap\n  data: {a: " + padding + "}\n"
	jsonItem := `{"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "` + padding + "\"}},\n"
	for text, line := range map[string]int{
		"apiVersion: v1\nitems:\n" + strings.Repeat(item, 20) + "- " + indented("  ")[2:] + "kind: List\n":        64,
		`{"apiVersion": "v1", "kind": "List", "items": [` + "\n" + strings.Repeat(jsonItem, 20) + jsonRole + "]}": 22,
	} {
		if got := Parse([]byte(text)); len(got.Roles) != 1 || len(got.Gaps) > 0 || got.Roles[0].At.Line != line || len(got.Roles[0].Rules) != 1 {
			t.Errorf("want the role on line %d, got %+v", line, got)
		}
	}
}

func TestUTF16WithoutAMarkIsAGap(t *testing.T) {
	const other = "apiVersion: v1\nkind: Service\nmetadata: {name: s}\n"
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide := func(text string) string { return utf16(t, text, order, unicode.IgnoreBOM) }
		for name, text := range map[string]string{
			"YAML":               wide(role),
			"JSON":               wide(jsonRole),
			"after a definition": wide("kind: CustomResourceDefinition\n---\n" + role),
			"appended to UTF-8":  other + wide("---\n"+role),
		} {
			got := scan("", []byte(text))
			if got == nil || len(got.Roles) > 0 || len(got.Gaps) != 1 || !strings.Contains(got.Gaps[0].Reason, "NUL bytes") {
				t.Errorf("%s gave %+v", name, got)
			}
		}
		if got := scan("", []byte(wide(other))); got != nil {
			t.Errorf("a file without RBAC gave %+v", got)
		}
	}
}

func TestScopeOfADefinitionInATemplate(t *testing.T) {
	const text = `kind: CustomResourceDefinition
metadata:
  labels: {{- include "labels" . | nindent 4 }}
    tier: crds
spec:
  group: pottery.example
  versions:
  - schema:
      openAPIV3Schema:
        description: no: valid {{ YAML
{{- if .Values.strict }}
        required: [spec]
{{- end }}
  names: {plural: kilns}
  scope: `
	want := []rbac.GroupResource{{Group: "pottery.example", Resource: "kilns"}}
	if diff := cmp.Diff(rbac.Objects{ClusterScoped: want}, Parse([]byte(text+"Cluster"))); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(rbac.Objects{Namespaced: want}, Parse([]byte(text+"Namespaced"))); diff != "" {
		t.Error(diff)
	}
}

// FuzzParse holds that no text crashes the reader, points outside itself, or hides a role in the document after it.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{role, jsonRole, "...\n---x\n", "{{ if\n.x }}", "kind: List\nitems: [{kind: Role}]", "kind: CustomResourceDefinition\nspec:\n a: b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = "# UTF-8\n" + text + "\n---\n" + role
		got := Parse([]byte(text))
		if len(got.Roles) == 0 || got.Roles[len(got.Roles)-1].At.Line != strings.Count(text, "\n")-6 {
			t.Fatalf("the last role is lost or misplaced: %+v", got)
		}
	})
}

func TestIsManifestName(t *testing.T) {
	for name, want := range map[string]bool{"a.YML": true, "a.json": true, "a.yaml.dist": true, "a.tmpl.yaml": true, "rbac.tmpl": true, "a.go.tmpl": false, "Makefile.in": false} {
		if IsManifestName(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}

func TestADefinitionHidesNoRoleInTheSameDocument(t *testing.T) {
	const definition = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: d\n"
	for text, want := range map[string][]string{
		definition + role: {getPods, rbac.ProblemAmbiguousYAML},
		definition + strings.Replace(role, "kind", `"kind"`, 1): {getPods, rbac.ProblemAmbiguousYAML},
		role + definition: {rbac.ProblemAmbiguousYAML},
	} {
		if diff := cmp.Diff(want, summary(Parse([]byte(text)))); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}
