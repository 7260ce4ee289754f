package class

import (
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
)

func TestOf(t *testing.T) {
	own, _ := release.ParseVersion("v0.12.1.3")
	rules := Rules{Version: own, Include: []string{"hack/deploy"}, Exclude: []string{"**/old.yaml"}}
	for want, paths := range map[rbac.Class][]string{
		rbac.Shipped: {".", "config/rbac/role.yaml", "config/rbac/test_editor_role.yaml", "deploy/latest/role.yaml", "pkg/attest/v1.0/a.go", "api/v1beta1/role.yaml",
			"install/v0.12.1/all.yaml", "install/0.12/all.yaml", "deploy/1.28/role.yaml", "deploy/kubernetes-0.3/role.yaml", "hack/deploy/role.yaml",
			"charts/load-test-operator", "pkg/controller/integration/rbac.go", "internal/controllers/site/site.go"},
		rbac.Historical: {"install/v0.12.0/all.yaml", "install/v0.12.1-rc0/all.yaml", "install/v0.11/all.yaml", "charts/app-0.1.0.tgz", "olm/app.v0.9.0.csv.yaml"},
		rbac.Test: {"test/role.yaml", "config/overlays/test-cache", "e2etest/cni.yaml", "pkg/a_test.go", "pkg/testdata/docs/a.yaml",
			"test-operator/role.yaml", "systemtest/a.yaml", "smoketests/a.yaml",
			"e2e-kiln-operator/role.yaml", "pkg/integration/a.go", "controllers/testing/a.go"},
		rbac.Example:  {"docs/test/a.yaml", "config/samples/a.yaml", "Examples/a.yaml", "deploy/role.example.yaml"},
		rbac.Tooling:  {"hack/role.yaml", ".github/role.yaml", ".travis.yml", "dev-env/role.yaml"},
		rbac.Excluded: {"hack/deploy/old.yaml"},
	} {
		for _, path := range paths {
			if got := rules.Of(path); got != want {
				t.Errorf("%s is %s, want %s", path, got, want)
			}
		}
	}
}
