package helm

import (
	"maps"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

const (
	// maxParts keeps the cost of starting the parser small.
	maxParts = 1000
	// maxAnchored bounds the parts with anchors that are read again before each part with an alias.
	maxAnchored = 8
)

// partBreakers end a document, or a line where topEntries would not see it.
var partBreakers = []string{"\n---", "\r", "\u0085", "\u2028", "\u2029", "\ufeff"}

// loadInParts reads values key by key, since a release changes few of them. It returns nil if the parts might mean
// something else together. A part that ends within a value does not parse.
func loadInParts(text string) map[string]any {
	parts := topEntries(text)
	if len(parts) < 2 || len(parts) > maxParts || search.Has([]byte(text), partBreakers...) {
		return nil
	}
	values := map[string]any{}
	var anchored []string
	for i, part := range parts {
		// The copy keeps what is remembered from holding on to the whole text.
		entries, want := entriesIn(strings.Clone(part)), 1
		if entries == nil && len(anchored) <= maxAnchored {
			entries, want = entriesIn(strings.Join(anchored, "")+part), len(anchored)+1
		}
		if maps.Copy(values, entries); len(entries) != want || len(values) != i+1 {
			return nil
		}
		if strings.Contains(part, "&") {
			anchored = append(anchored, part)
		}
	}
	return values
}

// topEntries cuts a text before each line that starts with a letter, but for the first. It returns no part if more than
// comments stands before that, or if a line may start a key in another way, which could repeat an earlier one unseen.
func topEntries(text string) (parts []string) {
	start, end, begun := 0, 0, false
	for line := range strings.Lines(text) {
		switch {
		case isLetter(line[0]) && begun:
			parts, start = append(parts, text[start:end]), end
		case isLetter(line[0]):
			begun = true
		case !begun && line[0] != '#' && line[0] != '\n', strings.IndexByte(" \n#-]}", line[0]) < 0:
			return nil
		}
		end += len(line)
	}
	return append(parts, text[start:])
}

var entriesIn = sandbox.Remember(func(text string) map[string]any {
	values, _ := loader.LoadValues(strings.NewReader(text)) // nil for an error, which the whole text then shows
	return values
})
