package gitrepo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/pack"
)

func TestBorrowedPacksAreReadDirectly(t *testing.T) {
	dir := t.TempDir()
	var output []byte
	for _, line := range []string{"init -q a", "-C a -c user.name=t -c user.email=t@example.test commit -q --allow-empty -m first",
		"-C a repack -adq", "clone -q --shared a b", "clone -q --shared b c", "-C c rev-parse HEAD"} {
		cmd := exec.CommandContext(t.Context(), "git", strings.Fields(line)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		var err error
		if output, err = cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, output)
		}
	}
	repo, err := Open(filepath.Join(dir, "c"))
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	if err := repo.packs.Lend(plumbing.NewHash(strings.TrimSpace(string(output))), func(pack.Object) {}); err != nil {
		t.Error(err)
	}
}
