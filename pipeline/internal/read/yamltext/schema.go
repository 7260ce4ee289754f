package yamltext

import (
	"bytes"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

const schemaKey = "openAPIV3Schema:"

var rbacKeys = []string{"rules", "aggregationRule", "subjects", "roleRef"}

// WithoutSchemas empties the block-style schemas of CustomResourceDefinitions, which are most of the bytes of many
// charts and grant nothing. Later documents and roles keep their line numbers.
//
// A schema with a template action in it stays, because the template may not run without it.
func WithoutSchemas(text []byte) []byte { return cutSchemas(text, mayHoldLocatedObjects) }

// WithBlankSchemas is WithoutSchemas that keeps the number of every line.
func WithBlankSchemas(text []byte) []byte { return cutSchemas(text, func([]byte) bool { return true }) }

func cutSchemas(text []byte, needsLines func(rest []byte) bool) []byte {
	var kept []byte
	for inRBAC := false; ; {
		at := search.Index(text, schemaKey)
		if at < 0 {
			break
		}
		keyLine, below, _ := bytes.Cut(text[at:], []byte("\n"))
		indentation := text[bytes.LastIndexByte(text[:at], '\n')+1 : at]
		inRBAC = endsInRBAC(text[:at], inRBAC)
		kept = append(kept, text[:len(text)-len(below)]...)
		text = below
		if inRBAC || len(bytes.TrimLeft(indentation, " ")) > 0 || !opensBlock(keyLine[len(schemaKey):]) {
			continue
		}
		schema := text[:blockLength(text, len(indentation))]
		text = text[len(schema):]
		switch {
		case hasAction(schema):
			kept = append(kept, schema...)
		case needsLines(text):
			kept = append(kept, bytes.Repeat([]byte("\n"), bytes.Count(schema, []byte("\n")))...)
		}
	}
	if kept == nil {
		return text
	}
	return append(kept, text...)
}

// endsInRBAC reports whether lines end within a role or a binding, where the key can only be part of a quoted text.
func endsInRBAC(lines []byte, startsInRBAC bool) bool {
	for len(lines) > 0 {
		start := bytes.LastIndexByte(lines[:len(lines)-1], '\n') + 1
		line := lines[start:]
		key, value, isField := bytes.Cut(bytes.TrimLeft(line, " -"), []byte(":"))
		switch {
		case bytes.HasPrefix(line, []byte("---")), bytes.HasPrefix(value, []byte(" CustomResourceDefinition")):
			return false
		case isField && slices.Contains(rbacKeys, string(bytes.Trim(key, `"' `))):
			return true
		}
		lines = lines[:start]
	}
	return startsInRBAC
}

// opensBlock reports whether the text after a key leaves its value to the lines below.
func opensBlock(rest []byte) bool {
	words := bytes.Fields(rest)
	if len(words) > 0 && words[0][0] == '&' {
		words = words[1:] // an anchor
	}
	return (len(words) == 0 || words[0][0] == '#') && !hasAction(rest)
}

// blockLength returns the length of the lines at the start of text that belong below a key with the given indentation.
func blockLength(text []byte, indentation int) int {
	deeper := bytes.Repeat([]byte(" "), indentation+1)
	length := 0
	for line := range bytes.Lines(text) {
		if !bytes.HasPrefix(line, deeper) && !isAside(line) {
			break
		}
		length += len(line)
	}
	return length
}

// isAside reports whether a line is blank, a comment or a template action, whose indentation means nothing.
func isAside(line []byte) bool {
	content := bytes.TrimSpace(line)
	return len(content) == 0 || content[0] == '#' || bytes.HasPrefix(content, []byte("{{"))
}

func hasAction(text []byte) bool { return search.Has(text, "{{", "}}") }

// mayHoldLocatedObjects reports whether the lines of text need their numbers. Where none does, a schema leaves no blank
// lines behind, so that definitions that differ only in their schemas become equal and share what is cached.
func mayHoldLocatedObjects(text []byte) bool {
	return bytes.HasPrefix(text, []byte("---")) || search.Has(text, "\n---", "Role\n")
}
