package pack

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

// packed returns the pack folder of a repository whose files changed a little in each commit, and all its objects' hashes.
func packed(t *testing.T, settings ...string) (dir string, hashes [][hashSize]byte) {
	t.Helper()
	dir = t.TempDir()
	random := rand.New(rand.NewPCG(1, 1))
	lines := make([]string, 6000)
	for i := range lines {
		lines[i] = fmt.Sprintln(random.Uint64())
	}
	var stream strings.Builder
	for commit := range 30 {
		lines[random.IntN(len(lines))] = "changed\n"
		text := strings.Join(lines, "")
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter t <t@example.test> %d +0000\ndata 0\nM 644 inline big\ndata %d\n%s\nM 644 inline empty\ndata 0\n", commit, len(text), text)
		// Enough objects that each bucket of the index has many.
		for n := 0; commit == 29 && n < 9000; n++ {
			fmt.Fprintf(&stream, "M 644 inline %d/%d\ndata %d\n%[2]d\n", n%200, n, len(fmt.Sprint(n)))
		}
	}
	gitserver.RunGit(t, dir, "init", "-q", "--bare")
	gitserver.PipeToGit(t, dir, stream.String(), "fast-import", "--quiet")
	gitserver.RunGit(t, dir, append(settings, "repack", "-adfq", "--window=3")...)
	for _, text := range strings.Fields(gitserver.RunGit(t, dir, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)")) {
		hash, _ := hex.DecodeString(text)
		hashes = append(hashes, [hashSize]byte(hash))
	}
	return filepath.Join(dir, "objects", "pack"), hashes
}

// readHash returns the hash of what a set lends.
func readHash(set *Set, hash [hashSize]byte) (actual [hashSize]byte, err error) {
	err = set.Lend(hash, func(o Object) { actual = hashOf(o) })
	return actual, err
}

func hashOf(o Object) [hashSize]byte {
	return sha1.Sum(append(fmt.Appendf(nil, "%s %d\x00", []string{"", "commit", "tree", "blob", "tag", "", "", ""}[o.Type], len(o.Content)), o.Content...))
}

func TestEveryObjectHasItsHash(t *testing.T) {
	for _, byOffset := range []string{"true", "false"} {
		dir, hashes := packed(t, "-c", "repack.useDeltaBaseOffset="+byOffset)
		set, small := Open(dir, 1<<20), Open(dir, 100_000)
		tooLarge := 0
		for _, hash := range hashes {
			if actual, err := readHash(set, hash); err != nil || actual != hash {
				t.Fatalf("%x: %v", hash, err)
			}
			if _, err := readHash(small, hash); errors.Is(err, ErrTooLarge) {
				tooLarge++
			}
			hash[19] ^= 1
			if _, err := readHash(set, hash); !errors.Is(err, ErrNotFound) {
				t.Fatalf("%x: %v", hash, err)
			}
		}
		if err := errors.Join(set.Close(), small.Close()); err != nil || tooLarge != 30 {
			t.Errorf("%d objects were too large, want 30: %v", tooLarge, err)
		}
	}
}

func TestDamageIsAnErrorNeverOtherContent(t *testing.T) {
	dir, hashes := packed(t)
	names, _ := filepath.Glob(filepath.Join(dir, "*.pack"))
	content, err := os.ReadFile(names[0])
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		content[random.IntN(len(content))] ^= 0xff
	}
	if err := errors.Join(os.Remove(names[0]), os.WriteFile(names[0], content, 0o644)); err != nil {
		t.Fatal(err)
	}
	set := Open(dir, 1<<20)
	defer set.Close()
	failures := 0
	for _, hash := range hashes {
		if actual, err := readHash(set, hash); err != nil {
			failures++
		} else if actual != hash {
			t.Errorf("%x was read as %x", hash, actual)
		}
	}
	if failures == 0 {
		t.Error("no damage was noticed")
	}
}

func FuzzPatch(f *testing.F) {
	f.Add([]byte("base"), []byte{4, 5, 0x90, 4, 1, '!'})
	f.Fuzz(func(t *testing.T, base, delta []byte) {
		before := bytes.Clone(base)
		if content, _ := patch(nil, base, delta, 1<<16); len(content) > 1<<16 || !bytes.Equal(base, before) {
			t.Fatalf("a delta gave %d bytes or changed its base", len(content))
		}
	})
}

func TestAnIndexThatIsCutShortWhileOpenIsAnError(t *testing.T) {
	dir, hashes := packed(t)
	set := Open(dir, 1<<20)
	defer set.Close()
	indexes, _ := filepath.Glob(filepath.Join(dir, "*.idx"))
	if err := errors.Join(os.Chmod(indexes[0], 0o600), os.Truncate(indexes[0], 0)); err != nil {
		t.Skip("this system does not let a mapped file shrink:", err)
	}
	if _, err := readHash(set, hashes[len(hashes)-1]); !errors.Is(err, errCutShort) {
		t.Errorf("got %v, want %v", err, errCutShort)
	}
}
