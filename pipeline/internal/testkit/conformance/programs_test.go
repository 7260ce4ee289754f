//go:build conformance

package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
)

// kubeVersion is the version that docs/helm.md says charts are rendered for.
const kubeVersion = "1.37.0"

// The reasons why an install is not compared.
var (
	errRemote     = errors.New("remote base")
	errAbsent     = errors.New("file that is not in the repository")
	errUnvendored = errors.New("dependency that is not vendored")
	errRefused    = errors.New("refused by the program")
	skipReasons   = []error{errRemote, errAbsent, errUnvendored, errRefused}
)

// programs runs helm and kustomize. Should a remote reference slip past the checks, they find no git, and a proxy that
// fails the test.
type programs struct {
	bin string
	env []string
}

func findPrograms(t *testing.T) programs {
	t.Helper()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a program asked for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	bin := t.TempDir()
	for _, name := range []string{"helm", "kustomize"} {
		path, err := exec.LookPath(name)
		skipWithout(t, err)
		must(t, os.Symlink(path, filepath.Join(bin, name)))
	}
	env := []string{"PATH=" + bin, "HOME=" + t.TempDir(), "HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL}
	return programs{bin, env}
}

// render returns what the program of an install's channel prints for it.
func (p programs) render(checkout string, i install) ([]byte, error) {
	path := filepath.Join(checkout, i.Path)
	if i.Channel == "helm" {
		return p.template(path)
	}
	if err := checkLocal(path, map[string]bool{}); err != nil {
		return nil, err
	}
	return p.run("kustomize", "build", "--load-restrictor", "LoadRestrictionsNone", "--enable-helm", path)
}

func (p programs) template(path string) ([]byte, error) {
	text, err := p.run("helm", "show", "chart", path)
	if err != nil {
		return nil, err
	}
	var chart struct{ Name string }
	if err := yaml.Unmarshal(text, &chart); err != nil {
		return nil, err
	}
	// A schema may refer to a URL. helm template itself downloads no dependency.
	out, err := p.run("helm", "template", chart.Name, path, "--namespace", installNamespace,
		"--kube-version", kubeVersion, "--api-versions", strings.Join(builtin.APIVersions(), ","),
		"--include-crds", "--skip-tests", "--skip-schema-validation")
	if err != nil && strings.Contains(err.Error(), "missing in charts/ directory") {
		return nil, errUnvendored
	}
	return out, err
}

func (p programs) run(name string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.Command(filepath.Join(p.bin, name), args...)
	command.Env, command.Stderr = p.env, &stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", errRefused, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// checkOut writes the files of a tag to a temporary folder.
func checkOut(t *testing.T, repo, tag string) string {
	t.Helper()
	dir := t.TempDir()
	_, err := run(dir, "git", "clone", "--quiet", "--shared", "--no-checkout", repo, ".")
	must(t, err)
	_, err = run(dir, "git", "read-tree", "refs/tags/"+tag)
	must(t, err)
	// A partial copy lacks some files. An install that needs one is skipped, or differs.
	if _, err := run(dir, "git", "checkout-index", "--all"); err != nil {
		t.Log(err)
	}
	return dir
}
