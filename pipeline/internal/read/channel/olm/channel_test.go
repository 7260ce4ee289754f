package olm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const (
	csv = `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
spec:
  installModes:
  - {type: OwnNamespace, supported: true}
  - {type: AllNamespaces, supported: false}
  install:
    spec:
      clusterPermissions:
      - serviceAccountName: kiln
        rules:
        # Finds the ovens.
        - {apiGroups: [""], resources: [nodes], verbs: [list]}
      - serviceAccountName: kiln
        rules:
        - {nonResourceURLs: [/metrics], verbs: [get]}
      permissions:
      - serviceAccountName: kiln
        rules:
        - {apiGroups: [""], resources: [secrets], verbs: [get]}
      deployments:
      - name: manager
        spec: {template: {spec: {serviceAccountName: kiln}}}
`
	jsonCSV = `{"kind": "ClusterServiceVersion", "spec": {"install": {"spec": {"clusterPermissions": [` +
		`{"serviceAccountName": "kiln", "rules": [{"apiGroups": [""], "resources": ["nodes"], "verbs": ["list"]}]}]}}}}`
)

func TestOneRoleOfEachKindForAnAccount(t *testing.T) {
	source := readOne(t, "kind: Service\n---\n"+csv)
	var got []string
	for _, role := range source.Roles {
		for _, rule := range role.Rules {
			got = append(got, fmt.Sprintf("%s %s:%d %q", role.Ref, rule.At.Path, rule.At.Line, rule.Comment))
		}
	}
	for _, account := range source.Accounts {
		got = append(got, account.String())
	}
	for _, workload := range source.Workloads {
		got = append(got, workload.String()+" runs as "+workload.Account)
	}
	equal(t, got, []string{
		`ClusterRole/kiln csv.yaml:15 "Finds the ovens."`,
		`ClusterRole/kiln csv.yaml:18 ""`,
		`Role/{{namespace}}/kiln csv.yaml:22 ""`,
		"ServiceAccount/{{namespace}}/kiln",
		"Deployment/{{namespace}}/manager runs as kiln",
	})
	if !source.Generated || len(source.Gaps)+len(source.Notes) > 0 {
		t.Errorf("got %+v", source)
	}
}

func TestAllNamespacesMakesPermissionsClusterWide(t *testing.T) {
	const cluster = "ClusterRoleBinding/kiln gives ClusterRole/kiln to [ServiceAccount/{{namespace}}/kiln]"
	const role = " gives Role/kiln to [ServiceAccount/{{namespace}}/kiln]"
	equal(t, bindings(readOne(t, csv)), []string{cluster, "RoleBinding/{{namespace}}/kiln" + role})

	source := readOne(t, "# first\n---\n"+strings.Replace(csv, "supported: false", "supported: true", 1))
	equal(t, bindings(source), []string{cluster, "ClusterRoleBinding/kiln-all-namespaces" + role,
		"ClusterRoleBinding/kiln-olm-namespaces gives ClusterRole/kiln-olm-namespaces to [ServiceAccount/{{namespace}}/kiln]"})
	if len(source.Notes) != 1 || source.Notes[0].Kind != rbac.Assumed {
		t.Fatalf("notes = %+v", source.Notes)
	}
	equal(t, source.Notes[0].At, rbac.Location{Path: "csv.yaml", Line: 19})
}

func TestNoRoleIsLiftedThatTheClusterRoleCovers(t *testing.T) {
	covered := strings.NewReplacer("supported: false", "supported: true", "[secrets], verbs: [get]", "[nodes], verbs: [list]")
	equal(t, len(readOne(t, covered.Replace(csv)).Roles), 2)
}

func TestServingDeploymentsGetMore(t *testing.T) {
	const to = " to [ServiceAccount/{{namespace}}/kiln]"
	for _, served := range []string{
		"webhookdefinitions: [{deploymentName: manager}, {deploymentName: manager}]",
		"apiservicedefinitions: {owned: [{deploymentName: manager}]}",
	} {
		source := readOne(t, csv+"      - {name: idle}\n  "+served)
		equal(t, channeltest.Permissions(source.Roles[2:]),
			[]string{"Role/{{namespace}}/manager-service-cert: get secrets named manager-service-cert"})
		equal(t, bindings(source)[2:], []string{
			"RoleBinding/{{namespace}}/manager-service-cert gives Role/manager-service-cert" + to,
			"ClusterRoleBinding/manager-service-system:auth-delegator gives ClusterRole/system:auth-delegator" + to,
			"RoleBinding/kube-system/manager-service-auth-reader gives Role/extension-apiserver-authentication-reader" + to,
		})
	}
	equal(t, len(readOne(t, csv+"  webhookdefinitions: [{deploymentName: other}]").Bindings), 2)
}

func TestFormsOfAFile(t *testing.T) {
	for name, text := range map[string]string{
		"JSON":   jsonCSV,
		"List":   "kind: List\nitems:\n- {kind: Service}\n- " + jsonCSV,
		"BOM":    "\ufeff" + jsonCSV,
		"UTF-16": "\xfe\xff" + bigEndian(jsonCSV),
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, channeltest.Permissions(readOne(t, text).Roles), []string{"ClusterRole/kiln: list nodes"})
		})
	}
}

func TestUnreadableFileIsAGap(t *testing.T) {
	for reason, text := range map[string]string{
		"cannot be read as YAML":               csv + "  broken: [\n",
		"ClusterServiceVersion cannot be read": strings.Replace(csv, "verbs: [list]", "verbs: list", 1),
		"NUL bytes":                            bigEndian(csv),
	} {
		source := readOne(t, text)
		if len(source.Roles) > 0 || len(source.Gaps) != 1 || !strings.Contains(source.Gaps[0].Reason, reason) {
			t.Errorf("%s: got %+v", reason, source)
		}
	}
}

func TestMereMentionsAreNoSource(t *testing.T) {
	for name, text := range map[string]string{
		"a base without rules": "kind: ClusterServiceVersion\nspec: {install: {spec: {deployments: null}}}\n",
		"a patch's target":     "patches:\n- target: {kind: ClusterServiceVersion}\n  patch: verbs\n",
		"a broken other file":  "target:\n  kind: ClusterServiceVersion\nverbs: [\n",
	} {
		if found := scan("", []byte(text)); found != nil {
			t.Errorf("%s gave %+v", name, found)
		}
	}
}

func readOne(t *testing.T, text string) rbac.Source {
	t.Helper()
	var files tree.Builder
	files.Add("csv.yaml", tree.File, []byte(text))
	sources := channeltest.Read(t, Channel, channeltest.Release(files.Tree())).Sources
	if len(sources) != 1 {
		t.Fatalf("sources = %+v", sources)
	}
	return sources[0]
}

func bindings(source rbac.Source) []string {
	var lines []string
	for _, b := range source.Bindings {
		lines = append(lines, fmt.Sprint(b.Ref, " gives ", b.Role, " to ", b.Subjects))
	}
	return lines
}

// bigEndian returns ASCII text as UTF-16 without a mark.
func bigEndian(text string) string { return "\x00" + strings.Join(strings.Split(text, ""), "\x00") }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
