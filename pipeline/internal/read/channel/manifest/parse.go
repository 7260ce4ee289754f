package manifest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"sigs.k8s.io/yaml"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

// parsedDocuments caches by content, because bundles and renders repeat the same documents release after release.
var parsedDocuments = sync.OnceValue(func() *lru.Cache[[sha256.Size]byte, rbac.Objects] {
	size := 4096
	if sandbox.InChild() {
		size = 512 // its heap is small, and collected often
	}
	cache, _ := lru.New[[sha256.Size]byte, rbac.Objects](size) // fails only for a size below 1
	return cache
})

var errorLine = regexp.MustCompile(`^(?:error converting YAML to JSON: )?(?:yaml: )?(?:line (\d+): )?`)

// Parse returns the objects in decoded text: a file or a render. Their locations have lines but no path yet.
// A document that states RBAC and cannot be read is a gap; the others are still read.
func Parse(content []byte) rbac.Objects {
	var all rbac.Objects
	if !mayHoldObjects(yamltext.WithoutNUL(content)) {
		return all
	}
	for document := range yamltext.Split(content) {
		m := triage(document)
		if !m.worthParsing() {
			continue
		}
		text := partToParse(document, m)
		key := sha256.Sum256(text)
		objects, seen := parsedDocuments().Get(key)
		if !seen {
			objects = parseDocument(text, m)
			parsedDocuments().Add(key, objects)
		}
		all.Add(objects.Placed("", document.LinesBefore))
		if document.Dropped && len(objects.Roles)+len(objects.Bindings) > 0 {
			all.Problems = append(all.Problems, rbac.Problem{
				Rule:    rbac.ProblemAmbiguousYAML,
				At:      rbac.Location{Line: document.LinesBefore + 1},
				Message: `kubectl silently drops what follows "..." without a "---"; other tools apply it`,
			})
		}
	}
	return all
}

// Document is one parsed document: its values as kubectl sees them, and its lines and comments beside them.
type Document struct {
	JSON   []byte
	Node   yamltext.Node
	masked yamltext.Masked
}

// SyntaxError is a document that is not YAML.
type SyntaxError struct {
	Line  int
	Cause string
}

func (e *SyntaxError) Error() string { return "the document cannot be read as YAML: " + e.Cause }

// ParseDocument parses one document, keeping placeholders as text.
func ParseDocument(text []byte) (Document, *SyntaxError) {
	masked := yamltext.Masked{Text: text}
	if len(text) <= yamltext.MaxDocumentSize {
		masked = yamltext.Mask(text)
	}
	if err := yamltext.CheckSize(masked.Text); err != nil {
		return Document{}, &SyntaxError{1, err.Error()}
	}
	values, err := yaml.YAMLToJSON(masked.Text)
	if err != nil {
		match := errorLine.FindStringSubmatch(err.Error())
		line, _ := strconv.Atoi(match[1])
		cause := masked.Restore(strings.TrimPrefix(err.Error(), match[0]))
		if bytes.Contains(text, []byte("\n\t")) && strings.Contains(cause, "cannot start any token") {
			cause = "it is indented with tabs; use spaces"
		}
		if yamltext.HasNUL(text) {
			cause = yamltext.ErrNUL.Error()
		}
		return Document{}, &SyntaxError{max(line, 1), cause}
	}
	return Document{JSON: masked.RestoreJSON(values), Node: yamltext.Positions(masked.Text), masked: masked}, nil
}

func parseDocument(text []byte, m mentions) rbac.Objects {
	document, err := ParseDocument(text)
	r := reader{document: document}
	switch {
	case err != nil && m.rbac:
		r.gap(err.Line, err.Error())
	case err != nil:
	case m.rbac && yamltext.IsCutList(text):
		r.gap(1, "the list has no kind, so it may be cut short")
	default:
		r.object(document.JSON, document.Node, header{}, 0)
	}
	if err == nil && m.rbac {
		r.appended(text)
	}
	if line := document.masked.Unknowable; line > 0 && len(r.Roles)+len(r.Bindings) > 0 {
		r.gap(line, "template logic outside a chart decides part of this object; what is written out was read")
		for i := range r.Roles {
			r.Roles[i].Partial = true
		}
	}
	if len(r.Gaps) > 0 {
		content := fmt.Sprintf("%x", sha256.Sum256(text))[:40]
		for i := range r.Gaps {
			r.Gaps[i].Content = content
		}
	}
	return r.Objects
}

// appended reports objects that stand in one document. Of manifests, the last is what would be installed. Lists are
// what kubectl printed, so each of them was.
func (r *reader) appended(text []byte) {
	if bytes.Count(text, []byte("metadata")) < 2 && bytes.Count(text, []byte("items")) < 2 {
		return // without parsing for the keys
	}
	keys := r.document.Node.Keys()
	repeats := func(key string) bool { return slices.Contains(keys[slices.Index(keys, key)+1:], key) }
	if !repeats("kind") || !repeats("items") && !repeats("metadata") {
		return
	}
	cause := yamltext.ErrAppended.Error() + ", so only the last of each key is read"
	parts := yamltext.Appended(text)
	if line := parts[min(1, len(parts)-1)].LinesBefore + 1; repeats("items") {
		r.gap(line, cause)
	} else {
		r.problem(rbac.ProblemAmbiguousYAML, line, cause)
	}
}
