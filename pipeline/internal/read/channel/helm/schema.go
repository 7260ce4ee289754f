package helm

import (
	"bytes"
)

var schemaKey = []byte(" openAPIV3Schema:")

// isLargeDefinition reports whether content is one definition that is slow to unpack.
func isLargeDefinition(content []byte) bool {
	const large, head = 16 << 10, 2 << 10
	return len(content) > large && bytes.Contains(content[:head], []byte("kind: CustomResourceDefinition")) &&
		!bytes.Contains(content[head:], []byte("---\napiVersion"))
}

// withoutSchemas empties the literal schemas of definitions, which are most of the bytes of many charts and grant nothing.
// Later documents keep their line numbers.
func withoutSchemas(text []byte) []byte {
	var kept []byte
	for {
		at := bytes.Index(text, schemaKey)
		if at < 0 {
			break
		}
		lineStart := bytes.LastIndexByte(text[:at], '\n') + 1
		_, below, _ := bytes.Cut(text[at:], []byte("\n"))
		head := text[:len(text)-len(below)]
		schema := below[:blockLength(below, at+1-lineStart)]
		kept, text = append(kept, head...), below[len(schema):]
		switch {
		case !bytes.Equal(bytes.TrimSpace(head[lineStart:]), schemaKey[1:]) || hasAction(schema) || bytes.HasPrefix(bytes.TrimSpace(text), []byte("{{")):
			kept = append(kept, schema...)
		case bytes.Contains(text, []byte("\n---")) || bytes.HasPrefix(text, []byte("---")) || bytes.Contains(text, []byte("Role\n")):
			kept = append(kept, bytes.Repeat([]byte("\n"), bytes.Count(schema, []byte("\n")))...)
		}
	}
	if kept == nil {
		return text
	}
	return append(kept, text...)
}

// blockLength returns the length of the lines at the start of text that are blank or indented further than indent.
func blockLength(text []byte, indent int) int {
	deeper := bytes.Repeat([]byte(" "), indent+1)
	length := 0
	for line := range bytes.Lines(text) {
		if !bytes.HasPrefix(line, deeper) && len(bytes.TrimSpace(line)) > 0 {
			break
		}
		length += len(line)
	}
	return length
}

func hasAction(text []byte) bool {
	return bytes.Contains(text, []byte("{{")) || bytes.Contains(text, []byte("}}"))
}
