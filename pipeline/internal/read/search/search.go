// Package search finds words in the files of a whole history, which are hundreds of megabytes.
//
// The bytes and regexp packages stop at each occurrence of a word's first byte. This one stops only at its
// rarest, and on amd64 only where the next rarest fits too.
package search

import (
	"iter"
	"regexp"
)

// byFrequency has the bytes that are common in code and YAML, the most common last.
const byFrequency = "{}jzqxIPRTCS()/_\"w=k-,vb.yh\tgf:mud\nlcpaosrnite "

// ranks is 0 for the rarest bytes.
var ranks = func() (ranks [256]uint8) {
	for i := range len(byFrequency) {
		ranks[byFrequency[i]] = uint8(i + 1)
	}
	return ranks
}()

// Index returns the offset of the first occurrence of a word that is not empty, or -1.
func Index(text []byte, word string) int {
	x, y := rarestPair(word)
	for start, last := 0, len(text)-len(word); start <= last; start++ {
		skipped := skip(text[start+x:last+x+1], text[start+y:last+y+1], word[x], word[y])
		if skipped < 0 {
			break
		}
		start += skipped
		if text[start] == word[0] && string(text[start:start+len(word)]) == word {
			return start
		}
	}
	return -1
}

// rarestPair returns the offsets of a word's rarest byte and of the next rarest.
func rarestPair(word string) (x, y int) {
	for i := 1; i < len(word); i++ {
		if ranks[word[i]] < ranks[word[x]] {
			x, y = i, x
		} else if y == x || ranks[word[i]] < ranks[word[y]] {
			y = i
		}
	}
	return x, y
}

// Has reports whether text has any of the words.
func Has(text []byte, words ...string) bool {
	for _, word := range words {
		if Index(text, word) >= 0 {
			return true
		}
	}
	return false
}

// All yields the offsets at which each occurrence of a word starts and ends.
func All(text []byte, word string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for from := 0; ; from++ {
			skipped := Index(text[from:], word)
			if from += skipped; skipped < 0 || !yield(from, from+len(word)) {
				return
			}
		}
	}
}

// Pattern is a regular expression that starts with a word.
type Pattern struct {
	word string
	rest *regexp.Regexp
}

// reach is how many bytes after its word a pattern sees. Starting a match costs more the longer the text is.
const reach = 400

// NewPattern compiles what must follow a word.
func NewPattern(word, rest string) Pattern {
	return Pattern{word, regexp.MustCompile(`^(?:` + rest + `)`)}
}

// Starts yields where each match starts.
func (p Pattern) Starts(text []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for start, end := range All(text, p.word) {
			if p.rest.Match(text[end:min(len(text), end+reach)]) && !yield(start) {
				return
			}
		}
	}
}

// Match reports whether text has a match.
func (p Pattern) Match(text []byte) bool {
	for range p.Starts(text) {
		return true
	}
	return false
}

// IsWordLetter is \w of a regular expression.
func IsWordLetter(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}
