package gitserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Repo is a git repository with a work tree, for a server to serve.
type Repo struct {
	Dir string
	t   testing.TB
}

// NewRepo creates an empty repository in root/name, on the branch main.
func NewRepo(t testing.TB, root, name string) *Repo {
	t.Helper()
	r := &Repo{Dir: filepath.Join(root, name), t: t}
	RunGit(t, root, "init", "--quiet", "--template=", "--initial-branch=main", name)
	return r
}

// Commit writes one file and commits it.
func (r *Repo) Commit(path, text string) {
	r.t.Helper()
	file := filepath.Join(r.Dir, path)
	must(r.t, os.MkdirAll(filepath.Dir(file), 0o700))
	must(r.t, os.WriteFile(file, []byte(text), 0o600))
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", "Change "+path)
}

// Git runs git in the repository and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return RunGit(r.t, r.Dir, args...)
}

// RunGit runs git in dir, without the user's configuration, and returns its trimmed output.
func RunGit(t testing.TB, dir string, args ...string) string {
	t.Helper()
	return PipeToGit(t, dir, "", args...)
}

// PipeToGit is RunGit with a text on standard input.
func PipeToGit(t testing.TB, dir, input string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	noMaintenance := []string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	cmd := exec.CommandContext(t.Context(), "git", slices.Concat(noMaintenance, args)...)
	cmd.Dir = dir
	cmd.Env = gitEnv()
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func gitEnv() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	return append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com")
}
