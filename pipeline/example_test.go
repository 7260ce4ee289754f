package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline"
	"github.com/rbacledger/rbacledger/reports"
	"github.com/rbacledger/rbacledger/schema"
)

// A program calls ServeRenders first in its main function.
func TestMain(m *testing.M) {
	pipeline.ServeRenders()
	m.Run()
}

// Sync a repository without a config file.
func ExampleLedger_Sync() {
	ctx := context.Background()
	dir := repository("get", "get, list")
	defer os.RemoveAll(dir)

	config, err := pipeline.NewConfig(pipeline.Settings{Components: []pipeline.Component{{Name: "mill", Repo: dir}}})
	check(err)
	ledger, err := pipeline.Open(ctx, filepath.Join(dir, "rbacledger.db"))
	check(err)
	defer ledger.Close()
	outcomes, err := ledger.Sync(ctx, config, pipeline.SyncOptions{})
	check(err)
	for _, outcome := range outcomes {
		check(outcome.Err)
		fmt.Println(outcome.Component, "has", outcome.Releases, "releases")
	}
	// Output: mill has 2 releases
}

// Diff any two releases, read the result as values, and gate on it.
func ExampleCompare() {
	ctx := context.Background()
	path := synced("get", "get, watch", "get, list, watch")
	defer os.RemoveAll(filepath.Dir(path))

	db, err := schema.OpenReadOnly(ctx, path)
	check(err)
	defer db.Close()
	from, to := pipeline.Release{Component: "mill", Tag: "v1.0.0"}, pipeline.Release{Component: "mill", Tag: "v3.0.0"}
	pair, err := pipeline.Compare(ctx, db, nil, from, to)
	check(err)
	defer pair.Close()

	diff := reports.Diff{Component: to.Component, Tag: to.Tag}
	changes, err := diff.Changes(ctx, pair)
	check(err)
	for _, subject := range changes.Subjects {
		for _, access := range subject.Access {
			fmt.Println(subject.Name, access.Change, access.Verbs, access.Resource)
		}
	}
	verdict, err := diff.Judge(ctx, pair, "high")
	check(err)
	fmt.Println("new findings rated high or above:", verdict.Findings)
	// Output:
	// miller added [list watch] secrets
	// new findings rated high or above: 1
}

// Query the views, with database/sql or into one of the output formats.
func Example_query() {
	ctx := context.Background()
	path := synced("get", "get, list")
	defer os.RemoveAll(filepath.Dir(path))

	db, err := schema.OpenReadOnly(ctx, path)
	check(err)
	defer db.Close()
	var latest string
	check(db.QueryRowContext(ctx, "SELECT tag FROM components WHERE component = ?", "mill").Scan(&latest))
	fmt.Println("latest:", latest)
	_, err = reports.WriteQuery(ctx, db, os.Stdout, "SELECT tag, change, verb, resource FROM changes", reports.FormatCSV)
	check(err)
	// Output:
	// latest: v2.0.0
	// tag,change,verb,resource
	// v2.0.0,added,list,secrets
}

const manifest = `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: mill}
rules: [{apiGroups: [""], resources: [secrets], verbs: [%s]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: mill}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: mill}
subjects: [{kind: User, name: miller}]
`

// repository makes a git repository with the releases v1.0.0, v2.0.0 and so on, one for each list of verbs.
func repository(verbs ...string) (dir string) {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	git := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=example", "-c", "user.email=example@example.test"}, args...)...)
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		check(cmd.Run())
	}
	git("init")
	for i, list := range verbs {
		check(os.WriteFile(filepath.Join(dir, "rbac.yaml"), fmt.Appendf(nil, manifest, list), 0o644))
		git("add", "rbac.yaml")
		git("commit", "-m", list)
		git("tag", fmt.Sprintf("v%d.0.0", i+1))
	}
	return dir
}

// synced returns the path of a database that holds such a repository as the component mill.
func synced(verbs ...string) (path string) {
	dir := repository(verbs...)
	path = filepath.Join(dir, "rbacledger.db")
	config, err := pipeline.NewConfig(pipeline.Settings{Components: []pipeline.Component{{Name: "mill", Repo: dir}}})
	check(err)
	ledger, err := pipeline.Open(context.Background(), path)
	check(err)
	defer ledger.Close()
	_, err = ledger.Sync(context.Background(), config, pipeline.SyncOptions{})
	check(err)
	return path
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
