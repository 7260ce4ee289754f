package helm

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

var literalHooks = regexp.MustCompile(`(?m)^\s+["']?helm\.sh/hook["']?\s*: *["']?([\w, -]+)["']?\s*$`)

// hooksOf returns the events in a rendered document's hook annotation.
func hooksOf(document []byte) []string {
	if !bytes.Contains(document, []byte("helm.sh/hook")) {
		return nil
	}
	document, _ = withoutUnknownLines(document)
	var object struct {
		Metadata struct {
			Annotations struct {
				Hooks string `json:"helm.sh/hook"`
			}
		}
	}
	parsed, syntaxErr := manifest.ParseDocument(document)
	if syntaxErr != nil || json.Unmarshal(parsed.JSON, &object) != nil {
		return nil
	}
	return splitHooks(object.Metadata.Annotations.Hooks)
}

func splitHooks(annotation string) []string {
	return strings.Fields(strings.ReplaceAll(annotation, ",", " "))
}

// isTestHook spares most hooks the parser.
func isTestHook(document []byte) bool {
	for start := range search.All(document, "test") {
		if !bytes.HasSuffix(document[:start], []byte("la")) {
			return onlyTests(hooksOf(document))
		}
	}
	return false
}

// onlyTests reports whether only "helm test" creates an object with these hooks.
func onlyTests(hooks []string) bool {
	isOther := func(hook string) bool { return !strings.HasPrefix(hook, "test") }
	return len(hooks) > 0 && !slices.ContainsFunc(hooks, isOther)
}

// isTest judges a template by its text, for when it fails or emits nothing: each of its objects must be a test hook.
func (t *template) isTest() bool {
	if !strings.Contains(t.Text, "helm.sh/hook") {
		return false
	}
	found := false
	for document := range strings.SplitSeq(t.Text, "\n---") {
		match := literalHooks.FindStringSubmatch(document)
		if match != nil && onlyTests(splitHooks(match[1])) {
			found = true
		} else if strings.Contains(document, "kind:") || emitsText.MatchString(document) {
			return false
		}
	}
	return found
}
