package kustomize

import (
	"bytes"
	"encoding/json"
	"slices"
)

const (
	directive = "$patch"
	// maxPodDepth is that of a CronJob's spec.jobTemplate.spec.template.spec.
	maxPodDepth = 5
)

var (
	// An outline is an object without its bulky fields.
	// Of its spec, it has only the fields that lead to the service account.
	bulkFields    = []string{"data", "stringData", "binaryData", "status", "webhooks"}
	podFields     = []string{"spec", "template", "jobTemplate"}
	accountFields = []string{"serviceAccountName", "serviceAccount", directive}
)

// fields is a mapping whose values stay encoded.
type fields map[string]json.RawMessage

// inOutline reports whether an outline keeps the field at path, or some of it.
func inOutline(path []string) bool {
	if len(path) == 0 || path[0] != "spec" {
		return len(path) == 0 || !slices.Contains(bulkFields, path[0])
	}
	for depth, name := range path {
		if depth == maxPodDepth || !slices.Contains(podFields, name) {
			return slices.Contains(accountFields, name)
		}
	}
	return true
}

// outline returns the outline of an object or a patch. An object needs keepEmpty, because a patch may add to a mapping
// that ends up empty.
func (f fields) outline(path []string, keepEmpty bool) fields {
	kept := fields{}
	for name, value := range f {
		inner := append(slices.Clip(path), name)
		if !inOutline(inner) {
			continue
		}
		if inner[0] == "spec" && slices.Contains(podFields, name) && bytes.HasPrefix(value, []byte("{")) {
			nested := f.mapping(name).outline(inner, keepEmpty)
			if len(nested) == 0 && !keepEmpty {
				continue
			}
			value = encode(nested)
		}
		kept[name] = value
	}
	return kept
}

// mapping returns the mapping under name, or an empty one.
func (f fields) mapping(name string) fields {
	var nested fields
	if json.Unmarshal(f[name], &nested) != nil || nested == nil {
		return fields{}
	}
	return nested
}

// text returns the string under name, or "".
func (f fields) text(name string) string {
	var value string
	if json.Unmarshal(f[name], &value) != nil {
		return ""
	}
	return value
}

// annotate sets an annotation of an object in place.
func (f fields) annotate(key, value string) {
	metadata := f.mapping("metadata")
	annotations := metadata.mapping("annotations")
	annotations[key] = encode(value)
	metadata["annotations"] = encode(annotations)
	f["metadata"] = encode(metadata)
}

// encode is for values that were decoded from JSON, and so always encode.
func encode[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
