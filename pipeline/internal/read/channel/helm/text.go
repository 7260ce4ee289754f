package helm

import (
	"iter"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

// spaces are what \s matches.
const spaces = " \t\r\n\f"

// withoutNUL is yamltext.WithoutNUL for a string.
func withoutNUL(text string) string { return strings.ReplaceAll(text, "\x00", "") }

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// around yields the text before and after each occurrence of a word.
func around(text, word string) iter.Seq2[string, string] {
	return func(yield func(before, after string) bool) {
		for _, after, found := strings.Cut(text, word); found; _, after, found = strings.Cut(after, word) {
			if !yield(text[:len(text)-len(after)-len(word)], after) {
				return
			}
		}
	}
}

func isLetter(b byte) bool { return 'A' <= b && b <= 'Z' || 'a' <= b && b <= 'z' }

func endsInWord(text string) bool { return text != "" && search.IsWordLetter(rune(text[len(text)-1])) }

// lineOf returns the line on which part first stands, or 0.
func lineOf(text, part string) int {
	before, _, found := strings.Cut(text, part)
	if !found {
		return 0
	}
	return strings.Count(before, "\n") + 1
}

// oneLine shortens a message at its middle, since the cause comes last.
func oneLine(message string) string {
	const half = 120
	letters := []rune(strings.Join(strings.Fields(message), " "))
	if len(letters) > 2*half {
		return string(letters[:half]) + " ... " + string(letters[len(letters)-half:])
	}
	return string(letters)
}

func gapIn(f file, line int, reason, content string) rbac.Gap {
	return rbac.Gap{
		At:      rbac.Location{Path: f.Name, Line: line},
		Reason:  reason,
		Content: content,
	}
}
