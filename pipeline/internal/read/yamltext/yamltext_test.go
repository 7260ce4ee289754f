package yamltext

import (
	"bytes"
	"strings"
	"testing"
)

// FuzzSplit holds that each document is said to start on the line where it does.
func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"a\n---\nb\n...\nc\n--- # x\n", "---\n---\n", "----a\n", "{\"a\": 1}\n{\"kind\": \"b\"}", "\n...", "a\n....\n", "a\r---\rb", "a\n---\n\ufeffb"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		lines, previous := bytes.SplitAfter(WithLineFeeds(content), []byte("\n")), 0
		for document := range Split(content) {
			first, _, _ := bytes.Cut(document.Text, []byte("\n"))
			if document.LinesBefore < previous || !document.JSON && !bytes.Contains(lines[document.LinesBefore], first) {
				t.Fatalf("%q does not start after line %d of %q", document.Text, document.LinesBefore, content)
			}
			previous = document.LinesBefore
		}
	})
}

// FuzzMask holds that masking keeps every line in its place, and that a line with text of its own comes back whole.
func FuzzMask(f *testing.F) {
	for _, seed := range []string{"a: {{ .B }}-${C}", "{{ if\n.x }}\na: {B_C}\n{{ end }}", "a: <% x %> {% y %}", "a: zqph0zq {{x}}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if m := Mask([]byte(text)); bytes.Count(m.Text, []byte("\n")) != strings.Count(text, "\n") {
			t.Fatalf("%q became %q", text, m.Text)
		}
		line := "key: " + strings.ReplaceAll(text, "\n", " ")
		if m := Mask([]byte(line)); m.Restore(string(m.Text)) != line {
			t.Fatalf("%q came back as %q", line, m.Restore(string(m.Text)))
		}
	})
}
