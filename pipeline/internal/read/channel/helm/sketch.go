package helm

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

// anyKind is the kind of an object whose template computes it.
const anyKind = "*"

var ruleKeys = []string{"apiGroups", "resources", "resourceNames", "nonResourceURLs", "verbs"}

// sketch is an object or a rule as far as the text of a template shows it.
type sketch struct {
	at rbac.Location
	// kind and name are an object's; name may hold actions.
	kind, name string
	outermost  bool
	rules      []*sketch
	// words are a rule's.
	words []string
	used  bool
}

// sketchLine is one line without its indentation and list dash.
type sketchLine struct {
	indent     int
	item       bool
	key, value string
}

// sketchOf returns the objects in a text. The first has no kind, and holds the rules that stand before any other.
func sketchOf(e excerpt) []*sketch { return placed(sketchesIn(e.Text), e) }

// placed returns copies of sketches, with their places in the file that the text is part of.
func placed(sketches []*sketch, e excerpt) []*sketch {
	copies := make([]*sketch, len(sketches))
	for i, s := range sketches {
		copies[i] = new(*s)
		copies[i].at = rbac.Location{Path: e.Name, Line: e.linesBefore + s.at.Line}
		copies[i].rules = placed(s.rules, e)
	}
	return copies
}

var sketchesIn = sandbox.Remember(func(whole string) []*sketch {
	objects := []*sketch{{}}
	var rule *sketch
	ruleIndent, referenceIndent, name := 0, -1, ""
	number := 0
	for text := range strings.Lines(whole) {
		number++
		line := splitLine(text)
		object := objects[len(objects)-1]
		isAction := strings.HasPrefix(line.key, "{{") && !line.item
		if line.key == "" && line.value == "" || strings.HasPrefix(line.key, "#") || isAction {
			continue
		}
		if line.indent <= referenceIndent {
			referenceIndent = -1
		}
		if line.indent < ruleIndent || line.item && line.indent == ruleIndent {
			rule = nil
		}
		at := rbac.Location{Line: number}
		switch {
		case strings.HasPrefix(text, "---"):
			objects = append(objects, &sketch{})
			name = ""
		case referenceIndent >= 0:
		case line.key == "roleRef" || line.key == "subjects" || strings.HasSuffix(line.key, "Ref"):
			referenceIndent = line.indent
		case line.key == "kind":
			kind := strings.Trim(line.value, `"'`)
			if strings.Contains(kind, "{{") {
				kind = anyKind
			}
			if object.kind != "" {
				object, name = &sketch{}, ""
				objects = append(objects, object)
			}
			object.at = at
			object.kind = kind
			object.name = name
			object.outermost = line.indent == 0
		case line.key == "name" && name == "":
			name = strings.Trim(line.value, `"'`)
			object.name = name
		case line.item && rule == nil && slices.Contains(ruleKeys, line.key):
			rule = &sketch{at: at, words: splitWords(line.value)}
			ruleIndent = line.indent
			object.rules = append(object.rules, rule)
		case rule != nil && slices.Contains(ruleKeys, line.key):
			rule.words = append(rule.words, splitWords(line.value)...)
		case rule != nil:
			rule.words = append(rule.words, splitWords(strings.TrimPrefix(strings.TrimSpace(text), "-"))...)
		}
	}
	return objects
})

func splitLine(text string) sketchLine {
	content := strings.TrimLeft(text, " ")
	var line sketchLine
	content, line.item = strings.CutPrefix(content, "- ")
	if line.item {
		content = strings.TrimLeft(content, " {")
	}
	line.indent = len(text) - len(content)
	content, _, _ = strings.Cut(content, " #")
	key, value, _ := strings.Cut(content, ":")
	line.key = strings.TrimSpace(key)
	line.value = strings.TrimSpace(value)
	return line
}

func splitWords(text string) []string {
	text, _, _ = strings.Cut(text, " #")
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r[]{},\"'", r) })
}
