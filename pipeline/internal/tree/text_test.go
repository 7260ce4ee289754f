package tree

import "testing"

func TestTextGoesByTheMarkAlone(t *testing.T) {
	for name, c := range map[string]struct{ content, want string }{
		"empty":                 {"", ""},
		"UTF-8":                 {"é: a\r\n", "é: a\r\n"},
		"UTF-8 with a mark":     {"\ufeffa: é", "a: é"},
		"only a mark":           {"\ufeff", ""},
		"UTF-16LE":              {"\xff\xfea\x00\xe9\x00", "aé"},
		"UTF-16BE":              {"\xfe\xff\x00a\x00\xe9", "aé"},
		"longer as UTF-8":       {"\xfe\xff\x4e\x2d\x4e\x2d\x4e\x2d", "中中中"},
		"UTF-16 cut short":      {"\xff\xfea\x00b", "a\ufffd"},
		"UTF-16 without a mark": {"a\x00b\x00", "a\x00b\x00"},
		"Latin-1":               {"\xe9t\xe9", "\xe9t\xe9"},
	} {
		if got := string(Text([]byte(c.content))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTextDoesNotCopyTheCommonFile(t *testing.T) {
	content := []byte("kind: Role # café\n")
	if allocations := testing.AllocsPerRun(10, func() { Text(content) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
