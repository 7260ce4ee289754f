package gitrepo

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

func TestUnsupportedFormatsAreRefused(t *testing.T) {
	dir := gitserver.NewRepo(t, t.TempDir(), "a").Dir
	for config, want := range map[string]string{
		"[extensions]\n\tobjectformat = sha256\n":            "with objectformat = sha256 cannot be read",
		"[broken\n[extensions] refStorage = \"reftable\"\n":  "with refstorage = reftable cannot be read",
		"[extensions]\n\tobjectformat = sha1\n":              "",
		"[other]\n\tobjectformat = sha256\n\tmalformed = \"": "",
	} {
		if err := os.WriteFile(filepath.Join(dir, ".git", "config"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		repo, err := Open(dir)
		if err == nil {
			err = repo.Close()
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", config, err, want)
		}
	}
}

func TestObjectsThatArriveAfterOpeningAreFound(t *testing.T) {
	dir := t.TempDir()
	gitserver.RunGit(t, dir, "init", "-q", "--bare")
	repo, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	if _, err := repo.Blob(tree.HashOf([]byte("packed"))); !errors.Is(err, tree.ErrMissing) {
		t.Errorf("an object that is not there yet gives %v", err)
	}
	for _, content := range []string{"loose", "packed"} {
		if hash := gitserver.PipeToGit(t, dir, content, "hash-object", "-w", "--stdin"); content == "packed" {
			gitserver.PipeToGit(t, dir, hash+"\n", "pack-objects", "-q", "objects/pack/pack")
			gitserver.RunGit(t, dir, "prune-packed")
		}
	}
	for _, content := range []string{"loose", "packed"} {
		if got, err := repo.Blob(tree.HashOf([]byte(content))); string(got) != content {
			t.Errorf("got %q, %v, want %q", got, err, content)
		}
	}
}
