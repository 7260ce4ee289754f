package helm

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
)

func TestSamePermissionsAsTheHelmProgram(t *testing.T) {
	program, err := exec.LookPath("helm")
	if err != nil && os.Getenv("RBACLEDGER_REQUIRE_TOOLS") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("helm is not on PATH")
	}
	for _, c := range []struct{ fixture, name, values string }{
		{"umbrella", "umbrella", ""},
		{"umbrella", "umbrella", "{metrics: {enabled: true}, extraRules: null, batch: true}"},
		{"capabilities", "beacon", ""},
	} {
		text, dir := fixture(t, c.fixture), t.TempDir()
		files, err := txtar.FS(txtar.Parse([]byte(text + "-- profile.yaml --\n" + c.values)))
		if err != nil {
			t.Fatal(err)
		}
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
		want, err := helmTemplate(t, program, c.name, filepath.Join(dir, "chart"), "--values", filepath.Join(dir, "profile.yaml"))
		if err != nil || len(want) == 0 {
			t.Fatalf("helm gave %v, %v", want, err)
		}
		release := channeltest.Release(channeltest.Tree(text))
		release.Profiles = []channel.Profile{{Name: "p", Namespace: "apps", Values: c.values}}
		if diff := cmp.Diff(want, grants(source(t, channeltest.Read(t, Channel, release), "chart@p").Roles)); diff != "" {
			t.Errorf("%v (-helm +ours):\n%s", c, diff)
		}
	}
}

func helmTemplate(t *testing.T, program string, arguments ...string) ([]string, error) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, slices.Concat([]string{"template"}, arguments,
		[]string{"--namespace", "apps", "--kube-version", defaultKubeVersion, "--api-versions", strings.Join(builtin.APIVersions(), ","),
			"--skip-tests", "--include-crds", "--skip-schema-validation"})...)
	command.Env = []string{"HOME=" + t.TempDir()}
	rendered, err := command.Output()
	roles := manifest.Parse(rendered).Roles
	for i, role := range roles {
		if role.Kind == rbac.KindRole && role.Namespace == "" {
			roles[i].Namespace = "apps"
		}
	}
	return grants(roles), err
}

func grants(roles []rbac.Role) []string {
	return channeltest.Permissions(slices.DeleteFunc(slices.Clone(roles), func(r rbac.Role) bool { return r.Class == rbac.Quoted }))
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func source(t *testing.T, result channel.Result, name string) rbac.Source {
	t.Helper()
	i := slices.IndexFunc(result.Sources, func(s rbac.Source) bool { return s.Name == name })
	if i < 0 {
		t.Fatalf("no source %s in %+v", name, result.Sources)
	}
	return result.Sources[i]
}
