package kustomize

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.ServeIfChild(Job, helm.Job)
	os.Exit(m.Run())
}

// The fixtures in testdata/program name nothing remote, which the program would fetch.
func TestAgreesWithTheProgram(t *testing.T) {
	requireProgram(t, "kustomize")
	fixtures, err := filepath.Glob("testdata/program/*.txtar")
	if err != nil || len(fixtures) == 0 {
		t.Fatal("no fixtures", err)
	}
	for _, name := range fixtures {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			files, err := txtar.FS(archive)
			if err != nil {
				t.Fatal(err)
			}
			dir, text := t.TempDir(), string(txtar.Format(archive))
			if err := os.CopyFS(dir, files); err != nil {
				t.Fatal(err)
			}
			var flags []string
			if strings.Contains(text, "helmCharts") {
				requireProgram(t, "helm")
				flags = []string{"--enable-helm"}
			}
			sources := channeltest.Read(t, Channel, channeltest.Release(channeltest.Tree(text))).Sources
			if len(sources) == 0 {
				t.Fatal("no root was found")
			}
			for _, source := range sources {
				want, err := buildWithProgram(filepath.Join(dir, source.Path), flags...)
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(summary(want), summary(source.Objects)); diff != "" || len(source.Gaps) > 0 {
					t.Errorf("%s (-program +channel):\n%s\ngaps: %v", source.Path, diff, source.Gaps)
				}
			}
		})
	}
}

func requireProgram(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("RBACLEDGER_REQUIRE_TOOLS") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

func buildWithProgram(dir string, flags ...string) (rbac.Objects, error) {
	command := exec.Command("kustomize", append([]string{"build", "--load-restrictor", "LoadRestrictionsNone", dir}, flags...)...)
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		return rbac.Objects{}, fmt.Errorf("%w: %s", err, complaints.String())
	}
	built := manifest.Parse(output)
	built.Roles = slices.DeleteFunc(built.Roles, func(r rbac.Role) bool { return r.Class == rbac.Quoted })
	return built, nil
}

// summary lists all that a build installs, in sorted lines.
func summary(built rbac.Objects) []string {
	lines := channeltest.Permissions(built.Roles)
	for _, r := range built.Roles {
		if len(r.Rules) == 0 || len(r.Labels)+len(r.Selectors) > 0 {
			lines = append(lines, fmt.Sprint(r.Ref, " ", r.Labels, " ", r.Selectors))
		}
	}
	for _, b := range built.Bindings {
		lines = append(lines, fmt.Sprint(b.Ref, " gives ", b.Role, " to ", b.Subjects))
	}
	for _, a := range built.Accounts {
		lines = append(lines, strings.TrimSpace(a.String()+" "+a.CloudIdentity))
	}
	for _, w := range built.Workloads {
		lines = append(lines, w.String()+" runs as "+w.Account)
	}
	slices.Sort(lines)
	return lines
}
