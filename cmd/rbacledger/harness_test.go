package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/rbacledger/rbacledger/pipeline"
	"github.com/rbacledger/rbacledger/schema"
)

func TestMain(m *testing.M) {
	pipeline.ServeRenders()
	os.Exit(m.Run())
}

// workspace is a folder with repositories, a config and a database, on which command lines run in this process.
type workspace struct {
	t          *testing.T
	dir        string
	config, db string
	repos      []*repo
}

type result struct {
	stdout, stderr string
	code           int
}

// repo is a real git repository whose commits are a day apart.
type repo struct {
	t         *testing.T
	name, dir string
	clock     time.Time
}

func newWorkspace(t *testing.T) *workspace {
	dir := t.TempDir()
	return &workspace{t: t, dir: dir, config: filepath.Join(dir, "rbacledger.yaml"), db: filepath.Join(dir, "rbacledger.db")}
}

// synced returns a workspace whose component "app" has the releases v1.0.0, v2.0.0 and so on, one for each txtar text.
func synced(t *testing.T, releases ...string) *workspace {
	t.Helper()
	w := newWorkspace(t)
	r := w.repo("app")
	for i, files := range releases {
		r.release(fmt.Sprintf("v%d.0.0", i+1), files)
	}
	w.ok("sync")
	return w
}

// repo makes a repository, and rewrites the config to list all that were made.
func (w *workspace) repo(name string) *repo {
	w.t.Helper()
	r := &repo{w.t, name, filepath.Join(w.dir, name), time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)}
	must(w.t, os.MkdirAll(r.dir, 0o755))
	r.git("init", "-q", "-b", "main")
	w.repos = append(w.repos, r)
	w.configure("")
	return r
}

// configure rewrites the config with more text at its end: keys of the last component if indented by four, else top-level ones.
func (w *workspace) configure(more string) {
	w.t.Helper()
	text := "cache: cache\ncomponents:\n"
	for _, r := range w.repos {
		text += fmt.Sprintf("  - name: %s\n    repo: %[1]s\n", r.name)
	}
	must(w.t, os.WriteFile(w.config, []byte(text+more), 0o644))
}

func (w *workspace) run(args ...string) result {
	var stdout, stderr bytes.Buffer
	code := execute(w.t.Context(), append([]string{"--config", w.config, "--db", w.db}, args...), &stdout, &stderr)
	return result{stdout.String(), stderr.String(), code}
}

// ok runs a command that must succeed, and returns its output.
func (w *workspace) ok(args ...string) string {
	w.t.Helper()
	return w.exits(0, args...).stdout
}

func (w *workspace) exits(code int, args ...string) result {
	w.t.Helper()
	got := w.run(args...)
	if got.code != code {
		w.t.Fatalf("rbacledger %s: exit code %d, want %d\n%s%s", strings.Join(args, " "), got.code, code, got.stdout, got.stderr)
	}
	return got
}

// rows runs SQL and returns each row with its columns joined by "|". NULL is "-".
func (w *workspace) rows(query string) []string {
	w.t.Helper()
	db, err := schema.OpenReadOnly(w.t.Context(), w.db)
	must(w.t, err)
	defer db.Close()
	return rowsOf(w.t, db, query)
}

func rowsOf(t *testing.T, db *sql.DB, query string) []string {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query)
	must(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	must(t, err)
	var lines []string
	for rows.Next() {
		values, into := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range values {
			into[i] = &values[i]
		}
		must(t, rows.Scan(into...))
		cells := make([]string, len(columns))
		for i, value := range values {
			if cells[i] = value.String; !value.Valid {
				cells[i] = "-"
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	must(t, rows.Err())
	return lines
}

// expect holds the rows of a query against want.
func (w *workspace) expect(query string, want ...string) {
	w.t.Helper()
	if diff := cmp.Diff(want, w.rows(query)); diff != "" {
		w.t.Errorf("%s\n(-want +got):\n%s", query, diff)
	}
}

// release commits files and tags the commit.
func (r *repo) release(tag, files string) {
	r.t.Helper()
	r.commit("Release "+tag, files)
	r.git("tag", "-f", tag)
}

// commit replaces the whole work tree with a txtar text and commits it.
func (r *repo) commit(subject, files string) {
	r.t.Helper()
	r.write(files)
	r.clock = r.clock.AddDate(0, 0, 1)
	r.git("add", "-A")
	r.git("commit", "-q", "--allow-empty", "-m", subject)
}

// write replaces the whole work tree with a txtar text. A file named "a -> b" is a symlink.
func (r *repo) write(files string) {
	r.t.Helper()
	entries, err := os.ReadDir(r.dir)
	must(r.t, err)
	for _, entry := range entries {
		if entry.Name() != ".git" {
			must(r.t, os.RemoveAll(filepath.Join(r.dir, entry.Name())))
		}
	}
	for _, file := range txtar.Parse([]byte(files)).Files {
		name, target, isLink := strings.Cut(file.Name, " -> ")
		path := filepath.Join(r.dir, name)
		must(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
		if isLink {
			must(r.t, os.Symlink(target, path))
		} else {
			must(r.t, os.WriteFile(path, file.Data, 0o644))
		}
	}
}

func (r *repo) git(args ...string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "gc.auto=0"}, args...)...)
	date := r.clock.Format(time.RFC3339)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output))
}

// clusterRole writes a document. Each rule is "VERBS RESOURCES [GROUP]" with commas between several, as in "get,list deployments apps".
func clusterRole(name string, rules ...string) string {
	text := "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: " + name + "\nrules:\n"
	list := func(items string) string { return `["` + strings.ReplaceAll(items, ",", `", "`) + `"]` }
	for _, rule := range rules {
		fields := append(strings.Fields(rule), "")
		text += fmt.Sprintf("- apiGroups: %s\n  resources: %s\n  verbs: %s\n", list(fields[2]), list(fields[1]), list(fields[0]))
	}
	return text
}

// boundTo writes a ServiceAccount in the namespace "ops", and a ClusterRoleBinding of a role to it.
func boundTo(role, account string) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: ServiceAccount
metadata: {name: %[2]s, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s-%[2]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{kind: ServiceAccount, name: %[2]s, namespace: ops}]
`, role, account)
}

// tool returns the path of a program that the test cannot do without. Only CI insists on having it.
func tool(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("RBACLEDGER_REQUIRE_TOOLS") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
