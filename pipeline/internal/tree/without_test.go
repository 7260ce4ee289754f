package tree

import "testing"

func TestWithoutEqualsATreeThatNeverHadThem(t *testing.T) {
	build := func(names ...string) Tree {
		var b Builder
		for _, name := range names {
			b.Add(name, File, []byte(name))
		}
		return b.Tree()
	}
	whole := build("a/b/c", "a/bb", "b", "d/e")
	got := whole.Without([]string{"a/b", "d", "b/absent"})
	if got.Root != build("a/bb", "b").Root {
		t.Error("the trees differ")
	}
	if text, err := got.ReadFile("a/bb"); string(text) != "a/bb" {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := whole.ReadFile("a/b/c"); err != nil {
		t.Errorf("the original changed: %v", err)
	}
}
