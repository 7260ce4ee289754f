package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rbacledger/rbacledger/cmd/rbacledger/internal/gitpack"
)

const (
	childrenVariable = "BENCH_TEST_CHILDREN"
	heldByEach       = 64 * mebibyte
)

// TestMain lets the test program stand in for a chain of processes that each hold memory until standard input ends.
func TestMain(m *testing.M) {
	children, isChild := os.LookupEnv(childrenVariable)
	if !isChild {
		os.Exit(m.Run())
	}
	held := strings.Repeat("x", heldByEach)
	if children == "" {
		fmt.Println("ready")
		_, _ = io.Copy(io.Discard, os.Stdin)
	} else {
		child := chain(children[1:])
		child.Stdin, child.Stdout = os.Stdin, os.Stdout
		_ = child.Run()
	}
	runtime.KeepAlive(held)
}

func TestMemoryIsSummedOverTheProcessTree(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc")
	}
	cmd := chain("..")
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = out.Read(make([]byte, 16))
	must(t, err)
	got := processTree{fmt.Sprint(cmd.Process.Pid): true}.resident()
	must(t, errors.Join(in.Close(), cmd.Wait()))
	if got < 3*heldByEach {
		t.Errorf("three processes that hold %d bytes each were measured as %d", heldByEach, got)
	}
}

func TestFloorReadsEachBlobOfTheTagsOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "app.git")
	w, err := gitpack.Create(dir, "app")
	must(t, err)
	for path, text := range map[string]string{
		"a.go": "1", "copy/a.go": "1", "b.yaml": "22", "c.json": "4444", "README.md": "no", "vendor/v.go": "not", "x/vendor/v.yml": "never",
	} {
		w.Put(path, []byte(text))
	}
	w.Commit("First", time.Unix(1, 0))
	w.Tag("v1")
	w.Put("b.yaml", []byte("between tags"))
	w.Commit("Second", time.Unix(2, 0))
	w.Put("b.yaml", []byte("88888888"))
	w.Commit("Third", time.Unix(3, 0))
	w.Tag("v2")
	must(t, w.Close())

	r, err := openRepo(t.Context(), dir, t.TempDir())
	must(t, err)
	hashes, size, err := r.listBlobs(t.Context())
	must(t, err)
	if r.name != "app" || strings.Count(hashes, "\n") != 4 || size != 1+2+4+8 {
		t.Errorf("%s has %d bytes in:\n%s", r.name, size, hashes)
	}
}

func TestTableListsFailuresAndTheSlowest(t *testing.T) {
	var out strings.Builder
	table{&out}.addSlowest("Group", []row{
		{name: "quick", cost: cost{wall: time.Second}},
		{name: "broken", cost: cost{err: errors.New(cause("a: 1 read\nrbacledger: no | command\nRun help"))}},
		{name: "slow", cost: cost{cpu: 4 * time.Second, wall: 3 * time.Second, peak: 5 * mebibyte}, floor: 2 * time.Second},
		{name: "middle", cost: cost{wall: 2 * time.Second}},
	}, 1)
	const want = `| Group: broken |  |  |  |  | **failed:** rbacledger: no \| command |
| Group: median of 3 | 0.000 |  | 2.000 |  |  |
| Group: slow | 4.000 | 2.00 | 3.000 | 5 |  |
`
	if out.String() != want {
		t.Errorf("got:\n%swant:\n%s", &out, want)
	}
}

// chain returns a process with as many descendants as children has letters.
func chain(children string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), childrenVariable+"="+children)
	return cmd
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachSyncIsHeldAgainstItsOwnFloor(t *testing.T) {
	of := func(sync, floor time.Duration) round {
		return round{floor: row{cost: cost{cpu: floor}}, sync: cost{cpu: sync}}
	}
	median, note := medianRound([]round{of(90, 10), of(40, 5), of(60, 5), of(50, 5)})
	if median.sync.cpu != 50 || note != "the median of 8.0 9.0 10.0 12.0" {
		t.Errorf("got %v: %s", median.sync.cpu, note)
	}
}
