package gitconfig

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLookups(t *testing.T) {
	config, err := parse(`[remote]
	pushDefault = a
[remote "Fork.x"]
	fetch = one
	Fetch = two
	tagOpt =
[remote "origin"]
	url = u
[url "short/"]
	insteadOf = a:
[url "long/"]
	insteadOf = a:b/
	pushInsteadOf = c:
`)
	if err != nil {
		t.Fatal(err)
	}
	_, isEmptySet := config.Lookup("remote.Fork.x.tagopt")
	_, isOtherCaseSet := config.Lookup("remote.fork.x.fetch")
	if config.Get("REMOTE.Fork.x.FETCH") != "two" || !isEmptySet || isOtherCaseSet {
		t.Errorf("%q", config)
	}
	if got := slices.Concat(config.Remotes(), config.All("remote.Fork.x.fetch")); strings.Join(got, " ") != "Fork.x origin one two" {
		t.Errorf("%q", got)
	}
	for url, want := range map[string]string{"a:x": "short/x", "a:b/x": "long/x", "c:x": "c:x"} {
		if got := config.RewriteURL(url); got != want {
			t.Errorf("%s becomes %s, want %s", url, got, want)
		}
	}
}

func TestReadUser(t *testing.T) {
	for variables, want := range map[string]string{
		"":                        "system xdg home included nested after",
		"GIT_CONFIG_NOSYSTEM=1":   "xdg home included nested after",
		"GIT_CONFIG_NOSYSTEM=Yes": "xdg home included nested after",
		"GIT_CONFIG_NOSYSTEM=0":   "system xdg home included nested after",
		"XDG_CONFIG_HOME=absent":  "system home included nested after",
		"GIT_CONFIG_GLOBAL=":      "system",
		"HOME= USERPROFILE=":      "system",
		"GIT_CONFIG_GLOBAL=nested GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=A.From GIT_CONFIG_VALUE_0=variable": "system nested variable",
	} {
		t.Run(variables, func(t *testing.T) {
			home := newHome(t)
			t.Chdir(home)
			write(t, home, "~/.gitconfig", "[a]from = working-directory")
			write(t, home, "system", "[a]from = system")
			write(t, home, ".config/git/config", "[a]from = xdg")
			write(t, home, ".gitconfig", "[a]from = home\n[include]path = ~/sub/included\npath = absent\n[a]from = after")
			write(t, home, "sub/included", "[a]from = included\n[include]path = ../nested")
			write(t, home, "nested", "[a]from = nested")
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			config, err := ReadUser()
			if got := strings.Join(config.All("a.from"), " "); err != nil || got != want {
				t.Errorf("%s (%v), want %s", got, err, want)
			}
		})
	}
}

func TestReadUserReturnsWhatItCouldRead(t *testing.T) {
	for text, want := range map[string]string{
		"[a\n": "system: line 1 is malformed",
		"[include]\n" + strings.Repeat("path = system\n", 20): "system includes itself",
	} {
		home := newHome(t)
		write(t, home, "system", text)
		write(t, home, ".gitconfig", "[a]b = c")
		if config, err := ReadUser(); err == nil || !strings.HasSuffix(err.Error(), want) || config.Get("a.b") != "c" {
			t.Errorf("%q, %v; want %s", config, err, want)
		}
	}
}

func TestRepositoryIncludesAreNotOpened(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "config", "[a]b = own\n[include]path = other")
	write(t, dir, "other", "[a]b = included")
	if got := ReadRepository(dir).Get("a.b"); got != "own" {
		t.Errorf("a.b is %s", got)
	}
}

func newHome(t *testing.T) string {
	home := t.TempDir()
	for _, name := range []string{"XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_COUNT"} {
		t.Setenv(name, "")
		if err := os.Unsetenv(name); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("GIT_CONFIG_SYSTEM", filepath.Join(home, "system"))
	return home
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
