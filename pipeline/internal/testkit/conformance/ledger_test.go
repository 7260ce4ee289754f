//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
)

// installNamespace is where a release goes that leaves its namespace to the installer. It is as long as
// {{namespace}}, so that a chart cuts names short at the same place.
const installNamespace = "the-namespace"

var placeholder = regexp.MustCompile(`\{\{.*?\}\}|\$\{\w+\}`)

// ledger is a synced database, used only through the real binary.
type ledger struct {
	binary, dir string
	// install narrows who-can, if it is set.
	install string
}

// holder is a row of who-can.
type holder struct {
	Kind        string  `json:"subject_kind"`
	Namespace   string  `json:"installed_subject_namespace"`
	Subject     string  `json:"installed_subject"`
	InNamespace string  `json:"installed_in_namespace"`
	Name        *string `json:"resource_name"`
	Binding     string  `json:"installed_binding"`
}

func build(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "rbacledger.exe")
	_, err := run(".", "go", "build", "-o", binary, "github.com/rbacledger/rbacledger/cmd/rbacledger")
	must(t, err)
	return binary
}

// release returns a repository whose one release ships objects.
func release(t *testing.T, objects []object) string {
	t.Helper()
	var text []byte
	for _, o := range objects {
		document, err := yaml.Marshal(o)
		must(t, err)
		text = fmt.Appendf(text, "---\n%s", document)
	}
	return releaseFiles(t, &txtar.Archive{Files: []txtar.File{{Name: "rbac.yaml", Data: text}}})
}

func releaseFiles(t *testing.T, archive *txtar.Archive) string {
	t.Helper()
	repo := t.TempDir()
	files, err := txtar.FS(archive)
	must(t, err)
	must(t, os.CopyFS(repo, files))
	for _, command := range []string{"init", "add .", "commit -m release", "tag v1.0.0"} {
		_, err := run(repo, "git", strings.Fields("-c user.name=test -c user.email=test@example.com "+command)...)
		must(t, err)
	}
	return repo
}

func syncLedger(t *testing.T, binary, repo, tags string) ledger {
	t.Helper()
	l := ledger{binary: binary, dir: t.TempDir()}
	config := fmt.Appendf(nil, "components:\n  - name: sample\n    repo: %q\n    tags: %q\n", repo, tags)
	must(t, os.WriteFile(filepath.Join(l.dir, "rbacledger.yaml"), config, 0o644))
	_, err := run(l.dir, binary, "sync")
	must(t, err)
	return l
}

func (l ledger) decode(rows any, args ...string) error {
	out, err := run(l.dir, l.binary, append(args, "--format", "json")...)
	if err != nil {
		return err
	}
	return json.Unmarshal(out, rows)
}

// whoCan returns the rows that allow q. Without --namespace or --name, who-can also lists those who are confined to
// some, and says so in a column; a request without them is not theirs to make.
func (l ledger) whoCan(q question) ([]holder, error) {
	var rows []holder
	args := q.arguments()
	if l.install != "" {
		args = append(args, "--install", l.install)
	}
	err := l.decode(&rows, args...)
	return slices.DeleteFunc(rows, func(h holder) bool {
		return q.namespace == "" && h.InNamespace != "" || q.name == "" && h.Name != nil && *h.Name != "" ||
			h.InNamespace == rbac.UnknownNamespace && q.namespace != installNamespace
	}), err
}

// names reports whether the row is about who. The release's own accounts must be listed in person, whichever of their
// groups or names a binding uses; only the grants that every cluster has may be listed under a group.
func (h holder) names(who identity) bool {
	if h.Kind == rbacv1.ServiceAccountKind {
		return who.user() == identity{kind: h.Kind, namespace: installed(h.Namespace), name: installed(h.Subject)}.user()
	}
	if who.shipped && !slices.ContainsFunc(builtin.Bindings(), func(b rbac.Binding) bool { return b.Name == h.Binding }) {
		return false
	}
	return h.Kind == rbacv1.UserKind && installed(h.Subject) == who.user() || h.Kind == rbacv1.GroupKind && slices.Contains(who.groups(), installed(h.Subject))
}

// installed fills placeholders, as an installer would.
func installed(text string) string { return placeholder.ReplaceAllString(text, installNamespace) }

func run(dir, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = dir, &stderr
	if program == "git" {
		command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	}
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", command, err, &stderr)
	}
	return out, nil
}
