package yamltext

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
)

var surrogatePair = regexp.MustCompile(`\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)

// splitJSON returns nil unless content is nothing but JSON objects.
func splitJSON(content []byte) []Document {
	if !bytes.HasPrefix(bytes.TrimSpace(content), []byte("{")) {
		return nil
	}
	var documents []Document
	decoder := json.NewDecoder(bytes.NewReader(content))
	for start, lines := 0, 0; len(bytes.TrimSpace(content[start:])) > 0; {
		var object struct {
			Kind string `json:"kind"`
		}
		err := decoder.Decode(&object)
		if _, isOtherShape := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !isOtherShape {
			return nil
		}
		end := int(decoder.InputOffset())
		document := Document{Text: content[start:end], LinesBefore: lines, JSON: true, Kind: object.Kind}
		if object.Kind != "" {
			document.Text = asYAML(document.Text)
		}
		documents = append(documents, document)
		lines += bytes.Count(content[start:end], []byte("\n"))
		start = end
	}
	return documents
}

// asYAML rewrites what JSON allows and YAML parsers refuse: tabs for indentation,
// an escaped slash, and surrogate pairs.
func asYAML(text []byte) []byte {
	text = bytes.ReplaceAll(text, []byte("\t"), []byte(" "))
	parts := bytes.Split(text, []byte(`\\`))
	for i, part := range parts {
		part = bytes.ReplaceAll(part, []byte(`\/`), []byte("/"))
		parts[i] = surrogatePair.ReplaceAllFunc(part, decodeSurrogatePair)
	}
	return bytes.Join(parts, []byte(`\\`))
}

func decodeSurrogatePair(pair []byte) []byte {
	var character string
	quoted := slices.Concat([]byte(`"`), pair, []byte(`"`))
	_ = json.Unmarshal(quoted, &character) // surrogatePair matches only valid escapes
	return []byte(character)
}
