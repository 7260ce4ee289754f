package kustomize

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// The lists of patches in a kustomization, which apply at different times.
const (
	strategicMergeKey = "patchesStrategicMerge"
	patchesKey        = "patches"
	jsonPatchKey      = "patchesJson6902"
)

var mentionsAccess = regexp.MustCompile(`\b(?:(?:Cluster)?Role(?:Binding)?|ServiceAccount|rules|subjects|roleRef)\b`)

// patch is one use of a patch.
type patch struct {
	*patchBody
	key     string
	target  *types.Selector
	options *types.PatchArgs
	// above is the line above the patch's text.
	above rbac.Location
}

// patchBody is the text of a patch: either merges or operations.
type patchBody struct {
	merges     []merge
	operations []operation
	invalid    *manifest.SyntaxError
	// mentionsAccess is all that is known of an invalid patch.
	mentionsAccess bool
	hash           tree.Hash
	// words are the tellingWords that it has.
	words map[string]bool
}

// merge is one document of a strategic merge patch.
type merge struct {
	kind, name     string
	whole, outline string
	// noOp says that the outline names its object and changes nothing.
	noOp bool
	// replacesRules says that the rules of its object do not survive.
	replacesRules bool
	rules         []rbac.Rule
}

// operation is one step of a JSON patch.
type operation struct {
	whole      json.RawMessage
	path, from []string
	value      json.RawMessage
	onlyTests  bool
	// rules are those in its value, and comment is the author's text beside it.
	rules   []rbac.Rule
	comment string
	line    int
}

// patch loads the entry at from.
// If it cannot be read, the result is nil, and it is added to k.unreadRefs if it could affect RBAC.
func (l *loader) patch(k *layer, key string, entry patchEntry, from rbac.Location) *patch {
	p := &patch{key: key, target: entry.Target, options: entry.Options, above: from}
	if entry.bare {
		p.key = strategicMergeKey
	}
	var gap *rbac.Gap
	if entry.Path == "" {
		p.patchBody, _ = memo.Transient(l.release.Cache, memo.NewKey("kustomize", "inline patch", entry.Patch.Patch),
			func() (*patchBody, error) { return parsePatch([]byte(entry.Patch.Patch)), nil })
	} else {
		var f file
		f, gap = l.fragment(from, entry.Path)
		if gap == nil {
			p.above = rbac.Location{Path: f.path}
			p.patchBody, gap = parsed(l, f, "patch", parsePatch)
		}
	}
	if gap == nil && p.invalid != nil && (p.target != nil || p.mentionsAccess) {
		gap = new(p.invalidGap())
	}
	if gap == nil {
		return p
	}
	if p.target == nil {
		p.target = anyObject
	}
	if matchesAny(p.target.Kind, accessKinds) {
		k.unreadRefs = append(k.unreadRefs, unreadRef{Gap: *gap, changes: p.target})
	} else {
		k.skippedPatches = append(k.skippedPatches, *gap)
	}
	return nil
}

func (p *patch) at(line int) rbac.Location {
	return rbac.Location{Path: p.above.Path, Line: p.above.Line + line}
}

func (p *patch) invalidGap() rbac.Gap {
	reason := "the patch cannot be read: " + p.invalid.Cause
	return rbac.Gap{At: p.at(p.invalid.Line), Content: p.hash.String(), Reason: reason}
}

func parsePatch(content []byte) *patchBody {
	b := &patchBody{hash: tree.HashOf(content), words: map[string]bool{}}
	for d := range yamltext.Split(content) {
		if invalid := b.add(d); invalid != nil {
			b.invalid = &manifest.SyntaxError{Line: d.LinesBefore + invalid.Line, Cause: invalid.Cause}
			b.mentionsAccess = b.mentionsAccess || mentionsAccess.Match(yamltext.WithoutNUL(d.Text))
		}
	}
	for _, m := range b.merges {
		noteWords(b.words, []byte(m.whole))
	}
	for _, o := range b.operations {
		noteWords(b.words, o.whole)
	}
	return b
}

func (b *patchBody) add(d yamltext.Document) *manifest.SyntaxError {
	values, _ := toJSON(d.Text)
	// Lines and comments are of use only for rules, and for the error in text that is not YAML.
	var document manifest.Document
	if values == nil || bytes.Contains(values, []byte("rules")) {
		var invalid *manifest.SyntaxError
		document, invalid = manifest.ParseDocument(d.Text)
		if invalid != nil {
			return invalid
		}
	}
	var steps []fields
	if json.Unmarshal(values, &steps) == nil {
		for i, step := range steps {
			b.operations = append(b.operations, newOperation(step, document, document.Node.Item(i), d.LinesBefore))
		}
		return nil
	}
	objects := items(values, 0)
	if len(objects) == 0 {
		return &manifest.SyntaxError{Line: 1, Cause: "it is neither an object nor a list of operations"}
	}
	for _, object := range objects {
		m := newMerge(object)
		m.rules = rulesIn(object["rules"], document, document.Node.Field("rules"), d.LinesBefore)
		b.merges = append(b.merges, m)
	}
	return nil
}

func newMerge(object fields) merge {
	outline := object.outline(nil, false)
	metadata := object.mapping("metadata")
	m := merge{
		kind:    object.text("kind"),
		name:    metadata.text("name"),
		whole:   string(encode(object)),
		outline: string(encode(outline)),
	}
	m.replacesRules = object["rules"] != nil || object[directive] != nil && object.text(directive) != "delete"
	m.noOp = hasOnly(outline, "apiVersion", "kind", "metadata") &&
		hasOnly(metadata, "name", "namespace", "creationTimestamp")
	return m
}

func hasOnly(object fields, names ...string) bool {
	for name := range object {
		if !slices.Contains(names, name) {
			return false
		}
	}
	return true
}

func newOperation(step fields, document manifest.Document, node yamltext.Node, linesBefore int) operation {
	o := operation{whole: encode(step), value: step["value"], comment: node.Comment(), line: linesBefore + node.Line(1)}
	o.onlyTests = step.text("op") == "test"
	o.path = strings.Split(step.text("path"), "/")[1:]
	o.from = o.path
	if step["from"] != nil {
		o.from = strings.Split(step.text("from"), "/")[1:]
	}
	switch {
	case o.onlyTests:
	case slices.Equal(o.path, []string{"rules"}):
		o.rules = rulesIn(o.value, document, node.Field("value"), linesBefore)
	case len(o.path) == 2 && o.path[0] == "rules" && o.value != nil:
		o.rules = rulesIn(encode([]json.RawMessage{o.value}), document, yamltext.Node{}, 0)
		for i := range o.rules {
			o.rules[i].At.Line, o.rules[i].Comment = o.line, o.comment
		}
	}
	return o
}

func rulesIn(list json.RawMessage, document manifest.Document, node yamltext.Node, linesBefore int) []rbac.Rule {
	var written []manifest.PolicyRule
	if json.Unmarshal(list, &written) != nil {
		return nil
	}
	rules, _ := document.Rules(written, node, 1) // the built role has the same gaps
	for i := range rules {
		rules[i].At.Line += linesBefore
	}
	return rules
}
