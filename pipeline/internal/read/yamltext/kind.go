package yamltext

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

// maxBeforeKind bounds the comments, anchors and tags between the key and its value, so that the cost stays linear.
const maxBeforeKind = 256

// Kinds yields the offset of each key "kind", at any depth and in quoted JSON too, with the word that is its value.
// It parses nothing, and leaves out a value that is an alias or a placeholder.
func Kinds(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for start, end := range search.All(text, "kind") {
			if kind := wordAfterKey(text[end:]); len(kind) > 0 && !yield(start, kind) {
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

// TopKind returns the first kind that is surely a document's own, or "".
func TopKind(text []byte) string {
	for start, kind := range Kinds(text) {
		if isTopKey(text, start) {
			return string(kind)
		}
	}
	return ""
}

// HasTopKind reports whether is holds for a kind that is surely a document's own.
func HasTopKind(text []byte, is func(kind string) bool) bool {
	for start, kind := range Kinds(text) {
		if isTopKey(text, start) && is(string(kind)) {
			return true
		}
	}
	return false
}

// CountTopKinds counts the lines that begin with the key "kind", whatever its value.
func CountTopKinds(text []byte) (count int) {
	for start, end := range search.All(text, "kind") {
		if isTopKey(text, start) && (end == len(text) || !search.IsWordLetter(rune(text[end]))) {
			count++
		}
	}
	return count
}

// isTopKey reports whether the key at an offset begins its line.
func isTopKey(text []byte, start int) bool {
	before := bytes.TrimSuffix(bytes.TrimRight(text[:start], `"'`), []byte("? "))
	return len(before) == 0 || before[len(before)-1] == '\n'
}

// wordAfterKey passes over the colon, and over comments, anchors, tags and the header of a block scalar.
func wordAfterKey(text []byte) []byte {
	const filler = " \t\r\n\"'\\"
	text, isKey := bytes.CutPrefix(bytes.TrimLeft(text, filler), []byte(":"))
	if !isKey {
		return nil
	}
	for left := maxBeforeKind; ; {
		text = bytes.TrimLeft(text, filler)
		if len(text) == 0 || strings.IndexByte("#&!|>", text[0]) < 0 {
			return text[:len(text)-len(bytes.TrimLeftFunc(text, search.IsWordLetter))]
		}
		ends := " \t\r\n"
		if text[0] == '#' {
			ends = "\n"
		}
		end := bytes.IndexAny(text[:min(len(text), left)], ends)
		if end < 0 {
			return nil
		}
		text, left = text[end:], left-end
	}
}
