package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/release"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

type folder struct {
	*testing.T
	dir string
}

// The tree must be the very one that git records, which its having the base's hash proves.
func TestFilesAreWhatGitWouldRecord(t *testing.T) {
	f := newFolder(t)
	f.write("forced/kept.log", "gone.yaml", "edited.yaml", "became-folder")
	f.git("add -A")
	f.git("commit -qm first")
	f.check(os.Remove(filepath.Join(f.dir, "gone.yaml")))
	f.check(os.Remove(filepath.Join(f.dir, "became-folder")))
	f.put("edited.yaml", "EDITED.yaml")
	f.put(".gitignore", "# note\n*.log\n!keep.log\n/top\nout/\nforced\nall/**\n!all/but\na/**/z\n{x,y}\n\\#hash\ntrail  \n[ab].tmp\r\n")
	f.put("only/.gitignore", "*\n!*/\n!*.yaml\n")
	f.put(".git/info/exclude", "private\n")
	f.put("../config/git/ignore", "*.swp\n")
	f.write("x.log", "sub/keep.log", "top", "sub/top", "out/a", "sub/out", "forced/new", "all/a", "all/but", "a/z", "a/b/c/z", "x", "{x,y}",
		"#hash", "trail", "a.tmp", "c.tmp", "only/d/a.yaml", "only/d/a.txt", "private", "a.swp", "became-folder/a", "nested/a")
	f.check(os.Symlink("../config", filepath.Join(f.dir, "link")))

	got := f.list()
	f.git("add -A")
	want := strings.Split(f.git("ls-files"), "\n")
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), got); diff != "" {
		t.Errorf("(-git +ours):\n%s", diff)
	}
	f.git("commit -qm second")
	f.git("reset -q HEAD~")
	f.expectSameAs("ORIG_HEAD")
}

func TestExcludesFileIsFoundAsGitFindsIt(t *testing.T) {
	const setting = "[core]\nexcludesFile = ../chosen\n"
	for name, c := range map[string]struct{ system, global, local, count, want string }{
		"default":     {want: "a.chosen"},
		"system":      {system: setting, want: "a.default"},
		"included":    {global: "[include]\npath = included\n", want: "a.default"},
		"old syntax":  {global: "[branch.old]\nremote = origin\n" + setting, want: "a.default"},
		"variable":    {count: "1", want: "a.default"},
		"repository":  {global: "[core]\nexcludesFile = absent\n", local: setting, want: "a.default"},
		"set to none": {global: setting, local: "[core]\nexcludesFile =\n", want: "a.chosen a.default"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.write("a.chosen", "a.default")
			f.put("../chosen", "*.chosen\n")
			f.put("../config/git/ignore", "*.default\n")
			f.put("../included", setting)
			f.put("../system", c.system)
			f.put("../global", c.global)
			f.put(".git/config", c.local)
			t.Setenv("GIT_CONFIG_NOSYSTEM", "0")
			t.Setenv("GIT_CONFIG_SYSTEM", filepath.Join(f.dir, "../system"))
			t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(f.dir, "../global"))
			t.Setenv("GIT_CONFIG_COUNT", c.count)
			t.Setenv("GIT_CONFIG_KEY_0", "core.excludesFile")
			t.Setenv("GIT_CONFIG_VALUE_0", "../chosen")
			byGit := strings.Fields(f.git("ls-files --others --exclude-standard"))
			t.Setenv("PATH", "")
			if got := f.list(); strings.Join(got, " ") != c.want || !slices.Equal(got, byGit) {
				t.Errorf("we list %s and git %s, want %s", got, byGit, c.want)
			}
		})
	}
}

func TestWhatGitDoesToFilesIsNoChange(t *testing.T) {
	for name, commands := range map[string][]string{
		"sparse":    {"sparse-checkout set a"},
		"index v4":  {"update-index --index-version 4", "-c index.skipHash=true reset -q"},
		"submodule": {"clone -q . inner", "add inner", "commit -qm inner"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.write("a/one.yaml", "b/two.yaml")
			f.git("add -A")
			f.git("commit -qm first")
			for _, command := range commands {
				f.git(command)
			}
			f.expectSameAs("HEAD")
		})
	}
	t.Run("line endings", func(t *testing.T) {
		f := newFolder(t)
		f.put("a.yaml", "a: 1\r\n")
		past := time.Now().Add(-time.Hour)
		f.check(os.Chtimes(filepath.Join(f.dir, "a.yaml"), past, past))
		f.git("-c core.autocrlf=true add -A")
		f.git("commit -qm first")
		f.expectSameAs("HEAD")
	})
}

func newFolder(t *testing.T) folder {
	top := t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(top, "config"))
	f := folder{t, filepath.Join(top, "repo")}
	f.check(os.Mkdir(f.dir, 0o755))
	f.git("init -q")
	return f
}

func (f folder) expectSameAs(ref string) {
	f.Helper()
	checkout := f.open()
	base, err := checkout.Against(f.Context(), f.git("rev-parse "+ref), release.Query{})
	f.check(err)
	files, err := checkout.Files(f.Context(), base.Tree)
	f.check(err)
	if files.Root != base.Tree.Root {
		f.Errorf("the work tree differs from %s; it has %q", ref, f.list())
	}
}

func (f folder) list() (names []string) {
	files, err := f.open().Files(f.Context(), tree.Tree{})
	f.check(err)
	for dirs := []string{""}; len(dirs) > 0; dirs = dirs[1:] {
		entries, err := files.ReadDir(dirs[0])
		f.check(err)
		for _, entry := range entries {
			if entry.Kind == tree.Dir {
				dirs = append(dirs, dirs[0]+entry.Name+"/")
			} else {
				names = append(names, dirs[0]+entry.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func (f folder) open() *Checkout {
	checkout, err := Open(f.dir)
	f.check(err)
	f.Cleanup(func() { f.check(checkout.Close()) })
	return checkout
}

func (f folder) write(names ...string) {
	for _, name := range names {
		f.put(name, name)
	}
}

func (f folder) put(name, content string) {
	path := filepath.Join(f.dir, name)
	f.check(os.MkdirAll(filepath.Dir(path), 0o755))
	f.check(os.WriteFile(path, []byte(content), 0o644))
}

func (f folder) git(line string) string {
	f.Helper()
	cmd := exec.CommandContext(f.Context(), "git", strings.Fields("-c user.name=test -c user.email=test@example.test "+line)...)
	cmd.Dir = f.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("git %s: %v\n%s", line, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (f folder) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}
