package fleet

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestSameSeedSameCommits(t *testing.T) {
	refs := func(seed uint64, size int) string {
		repos, err := Write(t.Context(), t.TempDir(), seed, size)
		if err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(filepath.Join(repos[0], "packed-refs"))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	first := refs(1, 1)
	if first != refs(1, 2) {
		t.Error("one seed gave two histories")
	}
	if first == refs(2, 1) {
		t.Error("two seeds gave one history")
	}
}

func TestUsualFleetHas2500Releases(t *testing.T) {
	total := 0
	for number := range UsualSize {
		total += newProject(1, number).left
	}
	if total != 2500 {
		t.Errorf("got %d releases", total)
	}
}

func TestGitAcceptsTheRepositories(t *testing.T) {
	repos, err := Write(t.Context(), t.TempDir(), 1, 3)
	if err != nil {
		t.Fatal(err)
	}
	for i, repo := range repos {
		git := func(args ...string) string {
			output, err := exec.CommandContext(t.Context(), "git", append([]string{"--git-dir", repo}, args...)...).CombinedOutput()
			if err != nil {
				t.Fatalf("git %v: %v\n%s", args, err, output)
			}
			return string(output)
		}
		git("fsck", "--full", "--strict")
		tags := git("tag")
		if got := strings.Count(tags, "\n"); got != releaseCounts[i] || !strings.Contains(tags, "-rc.") {
			t.Errorf("want %d tags, with prereleases:\n%s", releaseCounts[i], tags)
		}
		if git("tag", "--no-merged", "main") == "" {
			t.Errorf("%s has no patch release on a branch", repo)
		}
	}
}

func BenchmarkUsualFleet(b *testing.B) {
	for b.Loop() {
		if _, err := Write(b.Context(), b.TempDir(), 1, UsualSize); err != nil {
			b.Fatal(err)
		}
	}
}
