package pack

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// packed returns the pack folder of a repository whose files changed a little in each commit, and all its objects' hashes.
func packed(t *testing.T, settings ...string) (dir string, hashes [][hashSize]byte) {
	t.Helper()
	dir = t.TempDir()
	git := func(input string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
		output, err := cmd.Output()
		if err != nil {
			t.Fatalf("git %v: %v", args, err)
		}
		return string(output)
	}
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
		// Enough objects that one bucket of the index outgrows a window.
		for n := 0; commit == 29 && n < 9000; n++ {
			fmt.Fprintf(&stream, "M 644 inline %d/%d\ndata %d\n%[2]d\n", n%200, n, len(fmt.Sprint(n)))
		}
	}
	git("", "init", "-q", "--bare")
	git(stream.String(), "fast-import", "--quiet")
	git("", append(settings, "repack", "-adfq", "--window=3")...)
	for _, text := range strings.Fields(git("", "cat-file", "--batch-all-objects", "--batch-check=%(objectname)")) {
		hash, _ := hex.DecodeString(text)
		hashes = append(hashes, [hashSize]byte(hash))
	}
	return filepath.Join(dir, "objects", "pack"), hashes
}

func hashOf(o Object) [hashSize]byte {
	return sha1.Sum(append(fmt.Appendf(nil, "%s %d\x00", []string{"", "commit", "tree", "blob", "tag", "", "", ""}[o.Type], len(o.Content)), o.Content...))
}

func TestEveryObjectHasItsHash(t *testing.T) {
	for _, byOffset := range []string{"true", "false"} {
		dir, hashes := packed(t, "-c", "repack.useDeltaBaseOffset="+byOffset)
		set, small := Open(dir, 1<<20), Open(dir, 100_000)
		tooLarge := 0
		var buffer []byte
		for _, hash := range hashes {
			if object, err := set.Read(hash, &buffer); err != nil || hashOf(object) != hash {
				t.Fatalf("%x: %v", hash, err)
			}
			if _, err := small.Read(hash, new([]byte)); errors.Is(err, ErrTooLarge) {
				tooLarge++
			}
			hash[19] ^= 1
			if _, err := set.Read(hash, new([]byte)); !errors.Is(err, ErrNotFound) {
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
		if object, err := set.Read(hash, new([]byte)); err != nil {
			failures++
		} else if hashOf(object) != hash {
			t.Errorf("%x was read as %q", hash, object.Content)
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
		var content rope
		content.reset(base)
		if patch(&content, delta, 1<<16) == nil && len(content.join(nil, content.pieces)) > 1<<16 || !bytes.Equal(base, before) {
			t.Fatalf("a delta gave %d bytes or changed its base", content.size)
		}
	})
}

// Some of these deltas have more than maxPieces, and some chains hold more than the limit.
func TestARopeEqualsCopyingAtEachDelta(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	want := []byte("0123456789")
	var content rope
	content.reset(want)
	for round := range 40 {
		delta := fmt.Append(nil, random.Uint64(), random.Uint64())
		if round%5 == 4 {
			content.endIn(nil)
		}
		content.begin(delta, 0)
		var next []byte
		for range []int{5, 300, 300, 300, 5, 300, 2*maxPieces + 7}[round%7] {
			text, take := want, content.keep
			if random.IntN(3) == 0 {
				text, take = delta, content.insert
			}
			from := random.IntN(len(text))
			length := 1 + random.IntN(min(len(text)-from, 20))
			take(from, length)
			next = append(next, text[from:from+length]...)
		}
		content.end([]int{0, 1 << 30, 1 << 30}[round%3])
		if want = next; !bytes.Equal(content.join(nil, content.pieces), want) {
			t.Fatalf("delta %d gave other content", round)
		}
	}
}
