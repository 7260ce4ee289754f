package memo

import (
	"errors"
	"io"
	"runtime/debug"
	"strings"
	"testing"
)

func TestAResultOutlivesItsSyncButAnErrorDoesNot(t *testing.T) {
	first := New(nil)
	for _, value := range []string{"", "short", strings.Repeat("long ", 100)} {
		key := NewKey(value)
		if _, err := Do(first, key, func() (string, error) { return "", io.EOF }); !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
		if _, err := Do(first, key, func() (string, error) { return value, nil }); err != nil {
			t.Fatal(err)
		}
		if got, err := Do(New(first.TakeFresh()), key, func() (string, error) { return "computed again", nil }); got != value || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, value)
		}
	}
}

func TestCodeVersionFollowsTheNamedLibraries(t *testing.T) {
	version := func(revision int, renderer debug.Module, unrelated string) string {
		renderer.Path = "example.test/renderer"
		return codeVersion(revision, []string{renderer.Path}, []*debug.Module{&renderer, {Path: "example.test/other", Version: unrelated}})
	}
	usual := version(1, debug.Module{Version: "v1.0.0"}, "v1.0.0")
	if got := version(1, debug.Module{Version: "v1.0.0"}, "v2.0.0"); got != usual {
		t.Errorf("an unrelated upgrade gives %s", got)
	}
	for _, got := range []string{
		version(2, debug.Module{Version: "v1.0.0"}, "v1.0.0"),
		version(1, debug.Module{Version: "v1.0.1"}, "v1.0.0"),
		version(1, debug.Module{Version: "v1.0.0", Replace: &debug.Module{Path: "example.test/fork", Version: "v1.0.0"}}, "v1.0.0"),
	} {
		if got == usual {
			t.Errorf("a change leaves the version at %s", got)
		}
	}
}

func TestOnlyResultsThatAreNotUsedExpire(t *testing.T) {
	c := New(nil)
	computed := map[string]int{}
	use := func(remember func(*Cache, Key, func() (string, error)) (string, error), name string) {
		got, err := remember(c, NewKey(name), func() (string, error) {
			computed[name]++
			return name, nil
		})
		if got != name || err != nil {
			t.Errorf("%s gave %q, %v", name, got, err)
		}
		c.Expire(NewKey(name), ageSize/4)
	}
	use(Transient, "unused")
	use(Do, "stored")
	for _, other := range "abcdefghijkl" {
		use(Transient, "used")
		use(Transient, string(other))
	}
	use(Transient, "unused")
	use(Do, "stored")
	if computed["used"] != 1 || computed["stored"] != 1 || computed["unused"] != 2 {
		t.Errorf("computed %v", computed)
	}
}
