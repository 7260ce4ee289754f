package yamltext

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// The limits on one document. A parsed value takes some 300 bytes.
const (
	MaxDocumentSize = 8 << 20
	maxValues       = 400_000
	maxExpandedSize = 2 * MaxDocumentSize
)

// CheckSize returns an error for a document that is not safe to parse.
func CheckSize(text []byte) error {
	count := func(sign string) int { return bytes.Count(text, []byte(sign)) }
	switch {
	case len(text) > MaxDocumentSize:
		return fmt.Errorf("it is over the limit of %d MiB; split it", MaxDocumentSize>>20)
	case len(text) > maxValues && count("\n")+count(",")+count("- ") > maxValues:
		return fmt.Errorf("it is over the limit of %d values; split it", maxValues)
	case count("&") == 0 || count("*") == 0:
		return nil // it has no alias
	case expandedSize(parse(text), map[*yaml.Node]float64{}) > maxExpandedSize:
		// The parsers limit how many aliases there are, but not how much text those repeat.
		return fmt.Errorf("its aliasing expands it past the limit of %d MiB", maxExpandedSize>>20)
	}
	return nil
}

// expandedSize returns about how many bytes node takes with its aliases written out.
// anchors remembers the sizes so far.
func expandedSize(node *yaml.Node, anchors map[*yaml.Node]float64) float64 {
	size, known := anchors[node]
	if node == nil || known {
		return size
	}
	if node.Anchor != "" {
		anchors[node] = 0 // ends a loop, which the parser of values refuses
	}
	size = float64(len(node.Value)+1) + expandedSize(node.Alias, anchors)
	for _, child := range node.Content {
		size += expandedSize(child, anchors)
	}
	if node.Anchor != "" {
		anchors[node] = size
	}
	return size
}
