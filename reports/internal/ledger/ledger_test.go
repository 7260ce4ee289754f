package ledger

import (
	"strings"
	"testing"
)

func TestSpelling(t *testing.T) {
	for _, c := range [][2]string{
		{strings.Join(FoldVerbs([]string{"use", "delete", "bind", "get", "*", "get", "watch"}), ","), "*,get,watch,delete,bind,use"},
		{Place("a.yaml", 3), "a.yaml:3"},
		{Place("a.yaml", 0), "a.yaml"},
		{ShortSHA("0123456789abcdef"), "012345678"},
		{ShortSHA("sha256:0123456789abcdef"), "012345678"},
		{ShortSHA(""), ""},
		{Day("2024-05-06T07:08:09Z"), "2024-05-06"},
		{Day(""), ""},
		{FileURL("https://github.com/o/r", "abc", "a b/(c)#.yaml", 7), "https://github.com/o/r/blob/abc/a%20b/%28c%29%23.yaml#L7"},
		{FileURL("https://gitlab.example.test/o/g/r/", "abc", "a", 0), "https://gitlab.example.test/o/g/r/-/blob/abc/a"},
		{FileURL("https://bitbucket.org/o/r", "abc", "a", 7), "https://bitbucket.org/o/r/src/abc/a#lines-7"},
		{FileURL("https://github.com/o/r", "abc", "charts/a-1.0.tgz/a/templates/role.yaml", 7),
			"https://github.com/o/r/blob/abc/charts/a-1.0.tgz"},
		{FileURL("https://github.com/o/r", "abc", "a.tgz/a/charts/b.tgz/b/role.yaml", 7), "https://github.com/o/r/blob/abc/a.tgz"},
		{FileURL("https://github.com/o/r", "abc", "a.tgz.d/role.yaml", 7), "https://github.com/o/r/blob/abc/a.tgz.d/role.yaml#L7"},
		{FileURL("", "abc", "a", 7), ""},
		{FileURL("javascript://x/%0aalert(1)", "abc", "a", 7), ""},
		{FileURL("https://github.com/o/r", "", "a", 7), ""},
		{FileURL("https://github.com/o/r", "abc", "../../x", 7), ""},
		{CommitURL("https://user:secret@github.com/o/r", "abc"), "https://github.com/o/r/commit/abc"},
		{CommitURL("https://bitbucket.org/o/r", "abc"), "https://bitbucket.org/o/r/commits/abc"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
