package yamltext

import (
	"bytes"
	"errors"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

// ErrAppended is what is wrong with a document that Appended cuts.
var ErrAppended = errors.New(`a second object begins without a "---" before it`)

// Appended cuts text before each apiVersion or kind that repeats one with no "---" between them, as >> and cat leave
// them. Read as one, they are a mapping in which the last of each key counts.
func Appended(text []byte) []Document {
	parts := []Document{{Text: text}}
	seen, lines, rest := map[string]bool{}, 0, text
	for line := range bytes.Lines(text) {
		content := withoutDocumentMark(line)
		key, _, _ := bytes.Cut(content, []byte(":"))
		switch {
		case bytes.HasPrefix(line, []byte("---")):
			clear(seen)
		case seen[string(key)]:
			last := &parts[len(parts)-1]
			last.Text = last.Text[:len(last.Text)-len(rest)]
			parts = append(parts, Document{Text: rest[len(line)-len(content):], LinesBefore: lines})
			clear(seen)
		}
		if string(key) == "apiVersion" || string(key) == "kind" {
			seen[string(key)] = true
		}
		lines, rest = lines+1, rest[len(line):]
	}
	return parts
}

// IsCutList reports whether a document has the items of a list and no kind, which kubectl writes after them.
func IsCutList(text []byte) bool {
	has := func(key string) bool { return bytes.HasPrefix(text, []byte(key)) || search.Has(text, "\n"+key) }
	return has("items:") && has("apiVersion:") && CountTopKinds(text) == 0
}
