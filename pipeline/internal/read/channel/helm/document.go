package helm

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

// parse reads one rendered document. feed returns the hash of what the template depends on.
func (t *template) parse(document []byte, feed func() string) rbac.Objects {
	document, dropped := withoutUnknownLines(document)
	objects := manifest.Parse(document)
	isRBAC := len(objects.Roles)+len(objects.Bindings) > 0
	hasQuotedRole := len(objects.Roles) > 0 && objects.Roles[0].Class == rbac.Quoted
	if hasQuotedRole && strings.Contains(literalKind(document), "ConfigMap") {
		// A role in a ConfigMap is only text, so placeholders in it are no gap.
		isRBAC, objects.Gaps = false, nil
	}
	if isRBAC && dropped != "" || dropped == libraryWord && !bytes.Contains(document, []byte("kind")) {
		reason := "part of this template comes from a dependency that is not vendored in charts/"
		if dropped == requiredWord {
			reason = "part of this object comes from a required value; set it in a profile"
		}
		objects.Gaps = append(objects.Gaps, rbac.Gap{Reason: reason})
	}
	for i := range objects.Roles {
		role := &objects.Roles[i]
		role.Partial = role.Partial || dropped != "" || t.uncertain || slices.ContainsFunc(role.Rules, holdsUnknown)
	}
	// A gap's content is not hashed from the rendered text, whose labels change with each release.
	for i, gap := range objects.Gaps {
		objects.Gaps[i].Content = hashOf(feed(), gap.Reason, string(firstName.Find(document)))
	}
	return objects
}

// withoutUnknownLines blanks the lines that hold only libraryWord or requiredWord, which would not parse. It returns
// the word if such a line stood outside metadata, where it may hide rules.
func withoutUnknownLines(document []byte) (kept []byte, dropped string) {
	if !bytes.Contains(document, []byte(libraryWord)) && !bytes.Contains(document, []byte(requiredWord)) {
		return document, ""
	}
	kept = make([]byte, 0, len(document))
	inMetadata := false
	for line := range bytes.Lines(document) {
		word := bytes.TrimSpace(line)
		if len(word) > 0 && line[0] != ' ' && line[0] != '#' {
			inMetadata = bytes.HasPrefix(word, []byte("metadata:"))
		}
		if string(word) == libraryWord || string(word) == requiredWord {
			if !inMetadata && (string(word) == libraryWord || line[0] == ' ') {
				dropped = string(word)
			}
			line = []byte("\n")
		}
		kept = append(kept, line...)
	}
	return kept, dropped
}

func holdsUnknown(rule rbac.Rule) bool {
	unknownWords := []string{libraryWord, requiredWord}
	return slices.ContainsFunc(wordsOf(rule), func(word string) bool { return containsAny(word, unknownWords) })
}

// trimDocuments drops the white space before each document, as Helm does before it parses one.
func trimDocuments(rendered string) []byte {
	trimmed := make([]byte, 0, len(rendered))
	for rest := strings.TrimLeftFunc(rendered, unicode.IsSpace); rest != ""; {
		after, isSeparator := strings.CutPrefix(rest, "---")
		if next := strings.TrimLeft(after, " \t\r\n\f"); isSeparator && next != after {
			trimmed = append(trimmed, "---\n"...)
			if rest = next; after[len(after)-len(next)-1] == '\n' {
				continue
			}
		}
		end := len(rest)
		if i := strings.Index(rest, "\n---"); i >= 0 {
			end = i + 1
		}
		trimmed, rest = append(trimmed, rest[:end]...), rest[end:]
	}
	return trimmed
}

// literalKind returns the first kind that is written out at the top of a document, or "".
func literalKind(document []byte) string {
	for start := range search.All(document, "kind:") {
		if start == 0 || document[start-1] == '\n' {
			line, _, _ := bytes.Cut(document[start:], []byte("\n"))
			if match := kindLine.FindSubmatch(line); match != nil {
				return string(match[1])
			}
		}
	}
	return ""
}
