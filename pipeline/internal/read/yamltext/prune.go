package yamltext

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

// Prune empties the fields after an offset, at any depth, whose keys are plain words and not among those to keep.
// It returns text as it is unless indentation alone says where each value ends.
func Prune(text []byte, from int, keep []string) []byte {
	if search.Has(text, "\t", "\r", "\u0085", "\u2028", "\u2029", "\ufeff") {
		return text
	}
	pruned := make([]byte, 0, len(text)/2)
	isTemplated := mayHavePlaceholder(text)
	offset, emptied := 0, -1 // emptied is the column of the key whose value is being left out
	for line := range bytes.Lines(text) {
		offset += len(line)
		indentation := len(line) - len(bytes.TrimLeft(line, " "))
		content := bytes.TrimRight(line[indentation:], " \n")
		isItem := startsItem(content)
		column := indentation
		for startsItem(content) {
			rest := bytes.TrimLeft(content[1:], " ")
			content, column = rest, column+len(content)-len(rest)
		}
		// The sign of a block of text may stand on a line of its own, at any indentation.
		isBareSign := !isItem && len(content) > 0 && (content[0] == '|' || content[0] == '>')
		if isBareSign || !endsOnItsLine(content) || isTemplated && isMaskedWithOthers(line) {
			return text
		}
		if emptied >= 0 && (indentation > emptied || indentation == emptied && isItem || isAside(line)) {
			continue
		}
		emptied = -1
		if key := wordKey(content); key != nil && offset-len(line) > from && !slices.Contains(keep, string(key)) {
			emptied = column
			pruned = append(append(pruned, line[:column+len(key)]...), ":\n"...)
		} else {
			pruned = append(pruned, line...)
		}
	}
	return pruned
}

// isMaskedWithOthers reports whether what Mask does to a line bears on the lines around it: it may blank the line
// whatever its indentation, or seek the end of an action further down.
func isMaskedWithOthers(line []byte) bool {
	isOpen := func(opening, closing string) bool {
		at := bytes.LastIndex(line, []byte(opening))
		return at >= 0 && !bytes.Contains(line[at+len(opening):], []byte(closing))
	}
	return mayStartPlaceholder(bytes.TrimLeft(line, " ")) && !isAside(line) ||
		isOpen("{{", "}}") || isOpen("{%", "%}") || isOpen("<%", "%>")
}

func startsItem(content []byte) bool {
	return len(content) > 0 && content[0] == '-' && (len(content) == 1 || content[1] == ' ')
}

// wordKey returns the key that content starts with, if it is made of letters.
func wordKey(content []byte) []byte {
	end := slices.IndexFunc(content, func(b byte) bool { return b|0x20 < 'a' || b|0x20 > 'z' })
	if end > 0 && content[end] == ':' && (end == len(content)-1 || content[end+1] == ' ') {
		return content[:end]
	}
	return nil
}

// endsOnItsLine rules out quotes and brackets that may stay open, after which indentation means nothing, and what ties
// one value to another. content is a line without its indentation and dashes.
func endsOnItsLine(content []byte) bool {
	if len(content) == 0 || content[0] == '#' {
		return true
	}
	key, value, _ := bytes.Cut(content, []byte(": "))
	return isWhole(key) && isWhole(bytes.TrimLeft(value, " ")) || isWhole(content) && !isPlain(content)
}

// isWhole reports whether a key or a value is complete.
func isWhole(text []byte) bool {
	if isPlain(text) {
		return true
	}
	count := func(sign byte) int { return bytes.Count(text, []byte{sign}) }
	switch first := text[0]; first {
	case '"', '\'':
		return count(first) == 2 && text[len(text)-1] == first && text[len(text)-2] != '\\'
	case '[', '{':
		isBalanced := count('[') == count(']') && count('{') == count('}')
		return isBalanced && !bytes.ContainsAny(text, `"'#&*!`) || json.Valid(text)
	}
	return false
}

// isPlain also takes a template's action, which Mask makes a plain word.
func isPlain(text []byte) bool {
	return len(text) == 0 || strings.IndexByte(`"'[{&*!?:%`, text[0]) < 0 ||
		bytes.HasPrefix(text, []byte("{{")) && bytes.Contains(text, []byte("}}"))
}
