package read

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/class"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

func TestMain(m *testing.M) {
	sandbox.ServeIfChild(Jobs...)
	os.Exit(m.Run())
}

const (
	roleText = `---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NAME}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
`
	bindingText = `---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: NAME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NAME}
subjects: [{kind: ServiceAccount, name: potter, namespace: kiln}]
`
)

func file(name, text string) string { return "-- " + name + " --\n" + text + "\n" }
func role(name string) string       { return strings.ReplaceAll(roleText, "NAME", name) }
func binding(name string) string    { return strings.ReplaceAll(bindingText, "NAME", name) }
func grant(name string) string      { return file(name, role("granted")+binding("granted")) }

// project has an install that needs no evidence.
var project = file("go.mod", "module kiln.example/kiln/v2") + file("deploy/all.yaml", role("kiln")+binding("kiln"))

func readAt(t *testing.T, files tree.Tree, cache *memo.Cache) *rbac.Inventory {
	t.Helper()
	version, _ := release.ParseVersion("v2.3.1")
	inv, err := Read(t.Context(), files, cache, Settings{Classes: class.Rules{Version: version,
		Include: []string{"hack/included"}, Exclude: []string{"**/excluded.yaml"}}})
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

func sourceAt(t *testing.T, files, name string) rbac.Source {
	t.Helper()
	inv := readAt(t, channeltest.Tree(files), memo.New(nil))
	i := slices.IndexFunc(inv.Sources, func(s rbac.Source) bool { return s.Path == name })
	if i < 0 {
		t.Fatalf("%s is no source", name)
	}
	return inv.Sources[i]
}

func TestEvidenceDoesNotDecideWhetherAllExamplesCount(t *testing.T) {
	documented := grant("examples/a/rbac.yaml") + grant("examples/b/rbac.yaml") + file("README.md", "examples/a")
	unlisted := grant("examples/b/rbac.yaml") + file("config/role.yaml", role("r")) + file("config/kustomization.yaml", "{}")
	for files, want := range map[string]bool{documented: true, unlisted: false} {
		if got := readAt(t, channeltest.Tree(files), memo.New(nil)).CountsExamples; got != want {
			t.Errorf("examples count: %v in\n%s", got, files)
		}
	}
}

func TestContentIsWhatAFileGrants(t *testing.T) {
	content := func(name, text string) string { return sourceAt(t, project+file(name, text), name).Content }
	want := content("deploy/a.yaml", role("r")+binding("r"))
	labelled := strings.Replace(role("r"), "{name: r}", "{name: r, labels: {version: v2}}", 1)
	if got := content("test/b.yaml", "# Moved.\n"+labelled+binding("r")); got != want || want == "" {
		t.Errorf("the same grants are %q and %q", got, want)
	}
	for _, other := range []string{role("r"), binding("r"), strings.Replace(role("r"), "get", "list", 1) + binding("r")} {
		if got := content("test/b.yaml", other); got == want || got == "" {
			t.Errorf("%q is the content of\n%s", got, other)
		}
	}
}

type watchedStore struct {
	tree.Store
	sync.Mutex
	opened map[tree.Hash]int
}

func (s *watchedStore) Blob(hash tree.Hash) ([]byte, error) {
	s.Lock()
	defer s.Unlock()
	s.opened[hash]++
	return s.Store.Blob(hash)
}

func TestDocumentsAreOpenedOnceAndOnlyForACandidate(t *testing.T) {
	for more, want := range map[string]int{grant("test/rbac.yaml"): 0, grant("examples/rbac.yaml"): 1} {
		files := channeltest.Tree(project + file("README.md", "Apply examples/rbac.yaml.") + more)
		readme, _, _ := files.Lookup("README.md")
		store := &watchedStore{Store: files.Store, opened: map[tree.Hash]int{}}
		cache := memo.New(nil)
		for range 2 {
			readAt(t, tree.Tree{Store: store, Root: files.Root}, cache)
			cache = memo.New(cache.TakeFresh())
		}
		if got := store.opened[readme.Hash]; got != want {
			t.Errorf("the README was opened %d times beside\n%s", got, more)
		}
	}
}

func TestAnUnreadableDocumentIsNoGap(t *testing.T) {
	files := project + grant("examples/rbac.yaml") + "-- README.md -> ../outside.md --\n"
	for _, source := range readAt(t, channeltest.Tree(files), memo.New(nil)).Sources {
		if len(source.Gaps) > 0 {
			t.Errorf("%s has gaps: %v", source.Path, source.Gaps)
		}
	}
}
