package markers

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
)

func TestCases(t *testing.T) {
	for name, want := range map[string][]string{
		"colon": {
			"ClusterRole/: get clusterroles.rbac.authorization.k8s.io named kiln:auditor",
			"ClusterRole/: bind clusterroles.rbac.authorization.k8s.io named kiln:reader",
		},
		"in-doc-comment": {
			"ClusterRole/: get kilns.pottery.example", "ignored-marker controllers/kiln.go:6", "ignored-marker controllers/kiln.go:8",
			"ignored-marker controllers/kiln.go:11", "ignored-marker controllers/kiln.go:14",
		},
		"literal-text": {
			"ClusterRole/: get deployments;daemonsets.apps", "ClusterRole/: get pods", "ClusterRole/: get services.''",
			"ClusterRole/: list // needed for the cache pods", "ClusterRole/: watch jobs", "ClusterRole/: watch jobs.batch",
			"malformed-marker controllers/kiln.go:3", "malformed-marker controllers/kiln.go:4", "malformed-marker controllers/kiln.go:5",
		},
		"no-group":     {"ClusterRole/: watch pods", "malformed-marker controllers/kiln.go:3", "malformed-marker controllers/kiln.go:4"},
		"urls-dropped": {"ClusterRole/: get /debug/*", "ClusterRole/: get /stats", "ClusterRole/: list nodes"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, summary(readArchive(t, fixture(t, name))), want...)
			expect(t, summary(readArchive(t, strings.ReplaceAll(fixture(t, name), "get\n", "get\r\n"))), want...)
		})
	}
}

func TestIgnoredMarkersSayWhy(t *testing.T) {
	reasons := map[string]string{}
	for _, m := range readArchive(t, fixture(t, "everything")).Markers {
		reasons[strings.Join(m.Resources, ";")] = m.Ignored
	}
	for resource, want := range map[string]string{
		"funcdoc": "doc comment", "body": "inside or beside", "block": "/* */", "space": "does not start", "upper": "does not start",
		"test": "test file", "windows": "build constraint", "custom": "build constraint", "testdata": "skip its folder",
		"discarded": "bad/bad.go:3", "r": "malformed",
	} {
		if !strings.Contains(reasons[resource], want) {
			t.Errorf("%s is ignored because %q, want %q", resource, reasons[resource], want)
		}
	}
	if _, found := reasons["string"]; found {
		t.Error("text in a string became a marker")
	}
}

func TestMarkersKeepPlaceCommentAndRun(t *testing.T) {
	result := readArchive(t, `
-- hack/generate.sh --
cd "$(dirname "$0")/.."
controller-gen rbac:roleName=manager paths=./kiln
-- kiln/kiln.go --
package kiln

// Reads the recipe
// of a glaze.
// +kubebuilder:rbac:groups=core,resources=secrets,verbs=get,namespace=ovens
// +kubebuilder:rbac:groups=core,resources=configmaps,verbs=get

// +kubebuilder:rbac:groups=core,resources=pods,verbs=get
-- other/other.go --
package other

// +kubebuilder:rbac:groups=core,resources=nodes,verbs=get
-- test/test.go --
package test

// +kubebuilder:rbac:groups=core,resources=nodes,verbs=get
`)
	var got []string
	for _, m := range result.Markers {
		got = append(got, fmt.Sprintf("%v %s %q %s %s %t", m.At, m.Class, m.Comment, m.Source, m.Role.Name+m.Role.Namespace, m.Ignored != ""))
	}
	expect(t, got,
		`{kiln/kiln.go 5} shipped "Reads the recipe of a glaze." hack/generate.sh:manager managerovens false`,
		`{kiln/kiln.go 6} shipped "Reads the recipe of a glaze." hack/generate.sh:manager manager false`,
		`{kiln/kiln.go 8} shipped "" hack/generate.sh:manager manager false`,
		`{other/other.go 3} shipped ""   true`, `{test/test.go 3} test ""   true`)
	expect(t, summary(result), "ClusterRole/manager: get configmaps", "ClusterRole/manager: get pods", "Role/ovens/manager: get secrets",
		"ignored-marker other/other.go:3")
	if s := result.Sources[0]; s.Class != rbac.Shipped || s.Roles[0].At != (rbac.Location{Path: "hack/generate.sh", Line: 2}) {
		t.Errorf("got class %s and place %v", s.Class, s.Roles[0].At)
	}
}

func TestLostPackageIsAGap(t *testing.T) {
	huge := strings.Repeat("a;", 50)
	for _, text := range []string{
		"// +kubebuilder:rbac\n",
		strings.Repeat("// +kubebuilder:rbac:verbs=get\n", maxMarkers+1),
		"func (\n// +kubebuilder:rbac:groups=core,resources=nodes,verbs=get\n",
		"// +kubebuilder:rbac:groups=" + huge + ",resources=" + huge + ",verbs=" + huge + "\n",
	} {
		source := readArchive(t, "-- Makefile --\nall:\n\tcontroller-gen rbac:roleName=m paths=./...\n-- a/a.go --\npackage a\n\n"+text+marked("b")).Sources[0]
		if len(source.Gaps) != 1 || source.Gaps[0].At.Path != "a/a.go" || !source.Roles[0].Partial {
			t.Errorf("%q gives %+v", text, source)
		}
		expect(t, channeltest.Permissions(source.Roles), "ClusterRole/m: get b")
	}
}

func TestFirstGeneratorTakesEveryComment(t *testing.T) {
	const code = "-- pkg/kiln.go --\npackage kiln\n\n// +kubebuilder:rbac:groups=,resources=pods,verbs=get,colour=red\nfunc Fire() {}\n"
	expect(t, summary(readArchive(t, code+"-- Makefile --\nm:\n\tgo run vendor/cmd/controller-gen/main.go all\n")), "ClusterRole/manager-role: get pods")
	expect(t, summary(readArchive(t, code+"// +rbac:groups=apps,resources=deployments,verbs=get\n")), "ClusterRole/: get deployments.apps", "ClusterRole/: get pods")
}

func FuzzGoFile(f *testing.F) {
	f.Add("package a\n\n// +kubebuilder:rbac:groups={a,\"b\"},resources=c;d,verbs=get\n\n/* +rbac:a=b */\ntype T int\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range readFiles(t, map[string]string{"a.go": text}).Markers {
			if m.At.Line < 1 || m.At.Line > strings.Count(text, "\n")+1 {
				t.Errorf("a marker is at %v", m.At)
			}
		}
	})
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// marked returns a package whose marker names its folder.
func marked(dir string) string {
	return "-- " + dir + "/a.go --\npackage a\n\n// +kubebuilder:rbac:groups=core,resources=" + dir + ",verbs=get\n"
}

func readArchive(t *testing.T, archive string) channel.Result {
	t.Helper()
	return channeltest.Read(t, Channel, channeltest.Release(channeltest.Tree(archive)))
}

func rolesOf(result channel.Result) []rbac.Role {
	var roles []rbac.Role
	for _, source := range result.Sources {
		roles = append(roles, source.Roles...)
	}
	return roles
}

func summary(result channel.Result) []string {
	var lines []string
	for _, source := range result.Sources {
		lines = append(lines, channeltest.Permissions(source.Roles)...)
		for _, role := range source.Roles {
			if role.Partial {
				lines = append(lines, source.Name+": partial "+role.String())
			}
		}
		for _, gap := range source.Gaps {
			lines = append(lines, fmt.Sprintf("gap %s:%d", gap.At.Path, gap.At.Line))
		}
		for _, problem := range source.Problems {
			lines = append(lines, fmt.Sprintf("%s %s:%d", problem.Rule, problem.At.Path, problem.At.Line))
		}
	}
	return lines
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
