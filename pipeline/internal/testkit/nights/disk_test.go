//go:build unix

package nights

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

// readOnly takes away the right to write a folder, and returns what to put before a command that must heed that.
func (m *machine) readOnly(folder string) (confined string) {
	must(m.t, os.Chmod(m.path(folder), 0o555))
	m.t.Cleanup(func() { must(m.t, os.Chmod(m.path(folder), 0o755)) })
	if os.Geteuid() == 0 {
		confined = "unshare --user " // where root's right to ignore permissions ends
	}
	if m.shell(confined+"sh -c '! touch "+folder+"/probe'").wait().code != 0 {
		m.t.Skip("no folder can be made read-only here")
	}
	return confined
}

func TestDatabaseCopyOpensInAReadOnlyFolder(t *testing.T) {
	t.Parallel()
	tool(t, "sqlite3")
	repo := gitserver.NewRepo(t, t.TempDir(), "app")
	release(repo, "v1.0.0", "get pods")
	m := newMachine(t, fmt.Sprintf("components: [{name: app, repo: %q}]\npublish: {database: out/copy.db}\n", repo.Dir))
	m.exits(0, "run")
	confined := m.readOnly("out")
	same(t, "pods\n", m.shell(confined+"sqlite3 out/copy.db 'SELECT resource FROM permissions'").exits(0).stdout)
	contains(t, m.shell(confined+"rbacledger report roles --db out/copy.db").exits(0).stdout, "manager")
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	repo := gitserver.NewRepo(t, t.TempDir(), "app")
	config := fmt.Sprintf("components: [{name: app, repo: %q}]\n", repo.Dir)
	grow(t, repo, 0, 1)
	yesterday := newMachine(t, config)
	yesterday.exits(0, "run")
	grow(t, repo, 2, 20)
	clean := newMachine(t, config)
	clean.exits(0, "sync")
	want := clean.views()
	withHistory := func(t *testing.T) *machine {
		m := newMachine(t, config)
		write(t, m.path("rbacledger.db"), yesterday.read("rbacledger.db"))
		return m
	}
	recovers := func(m *machine, starved result, news string) {
		m.t.Helper()
		contains(m.t, starved.stderr, "the disk is full")
		contains(m.t, starved.stdout+m.exits(0, "run").stdout, news)
		m.intact("rbacledger.db")
		same(m.t, want, m.views())
	}

	// ulimit counts blocks of 512 bytes.
	for _, blocks := range []int{8, 400} {
		limited := fmt.Sprintf("ulimit -f %d && exec rbacledger run", blocks)
		t.Run(fmt.Sprint("new database, file size ", blocks), func(t *testing.T) {
			m := newMachine(t, config)
			recovers(m, m.shell(limited).exits(1), "1 baseline\n")
		})
		t.Run(fmt.Sprint("file size ", blocks), func(t *testing.T) {
			m := withHistory(t)
			starved := m.shell(limited).exits(1)
			m.intact("rbacledger.db")
			recovers(m, starved, "19 new releases\n")
		})
	}
	t.Run("tmpfs", func(t *testing.T) {
		if exec.CommandContext(t.Context(), "unshare", "-rm", "mount", "-t", "tmpfs", "small", t.TempDir()).Run() != nil {
			t.Skip("mounting in a user namespace is not allowed here")
		}
		m := withHistory(t)
		starved := m.spawn("unshare", "-rm", "sh", "-c", strings.Join([]string{
			fmt.Sprintf("mkdir small && mount -t tmpfs -o size=%d small small && cp rbacledger.db small || exit 99", size(m.path("rbacledger.db"))+300<<10),
			"rbacledger run --db small/rbacledger.db", "code=$?", "cp small/* .", "exit $code"}, "\n")).exits(1)
		m.intact("rbacledger.db")
		recovers(m, starved, "19 new releases\n")
	})
}
