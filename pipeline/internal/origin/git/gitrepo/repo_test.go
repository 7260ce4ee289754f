package gitrepo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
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
