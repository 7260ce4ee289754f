package yamltext

import (
	"bytes"
	"iter"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

// maxKindDistance bounds the search for a kind after its key, so that the cost stays linear.
const maxKindDistance = 256

// Kinds yields the offset of each key "kind", at any depth and in quoted JSON too, with the word that is its value.
// It parses nothing, and leaves out a value that is an alias or a placeholder.
func Kinds(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for start, end := range search.All(text, "kind") {
			if kind := wordAfterKey(text[end:min(len(text), end+maxKindDistance)]); len(kind) > 0 && !yield(start, kind) {
				return
			}
		}
	}
}

// HasKind reports whether text states one of the kinds, at any depth.
func HasKind(text []byte, kinds ...string) bool {
	for _, kind := range Kinds(text) {
		if slices.Contains(kinds, string(kind)) {
			return true
		}
	}
	return false
}

// HasTopKind reports whether is holds for a kind that is surely a document's own.
func HasTopKind(text []byte, is func(kind string) bool) bool {
	for start, kind := range Kinds(text) {
		if IsTopKey(text, start) && is(string(kind)) {
			return true
		}
	}
	return false
}

// IsTopKey reports whether the key at an offset begins its line.
func IsTopKey(text []byte, start int) bool {
	before := bytes.TrimRight(text[:start], `"'`)
	return len(before) == 0 || before[len(before)-1] == '\n'
}

// wordAfterKey passes over the colon, and over comments, anchors, tags and the header of a block scalar.
func wordAfterKey(text []byte) []byte {
	const space, filler = " \t\r\n", " \t\r\n\"'\\"
	text, isKey := bytes.CutPrefix(bytes.TrimLeft(text, filler), []byte(":"))
	if !isKey {
		return nil
	}
	for text = bytes.TrimLeft(text, filler); len(text) > 0; text = bytes.TrimLeft(text, filler) {
		switch text[0] {
		case '#':
			_, text, _ = bytes.Cut(text, []byte("\n"))
		case '&', '!', '|', '>':
			end := bytes.IndexAny(text, space)
			if end < 0 {
				return nil
			}
			text = text[end:]
		default:
			return text[:len(text)-len(bytes.TrimLeftFunc(text, search.IsWordLetter))]
		}
	}
	return nil
}
