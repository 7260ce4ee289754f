package helm

import (
	"regexp"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

// computedCall finds a template that is called by a name which is not written out.
var computedCall = regexp.MustCompile(`\{\{[^}]*\binclude\s+[^"\s]`)

// references are what a text names.
type references struct {
	calls               []string
	values              [][]string
	computedCall, files bool
}

var referencesIn = sandbox.Remember(func(text string) references {
	text = strings.ReplaceAll(text, `\"`, `"`) // a value is spelt as JSON
	found := references{calls: calls(text), values: valuePaths(text), files: strings.Contains(text, ".Files")}
	for _, after := range around(text, "include") {
		if name := strings.TrimLeft(after, spaces); name != after && !strings.HasPrefix(name, `"`) {
			found.computedCall = computedCall.MatchString(text)
			break
		}
	}
	return found
})

// valuePaths returns the keys after each .Values, as fields or as the arguments of index. "Values" stands for all.
func valuePaths(text string) (paths [][]string) {
	for before, after := range around(text, "Values") {
		if before, isField := strings.CutSuffix(before, "."); isField {
			paths = append(paths, keysAtStart(after, followsIndex(before)))
		} else if strings.HasSuffix(before, `"`) && strings.HasPrefix(after, `"`) {
			paths = append(paths, nil)
		}
	}
	return paths
}

func keysAtStart(text string, withQuoted bool) (keys []string) {
	for len(text) > 1 && text[0] == '.' && search.IsWordLetter(rune(text[1])) {
		rest := strings.TrimLeftFunc(text[1:], search.IsWordLetter)
		keys, text = append(keys, text[1:len(text)-len(rest)]), rest
	}
	for withQuoted && strings.HasPrefix(text, " ") {
		rest, opens := strings.CutPrefix(strings.TrimLeft(text, " "), `"`)
		if !opens || !strings.Contains(rest, `"`) {
			break
		}
		key, rest, _ := strings.Cut(rest, `"`)
		keys, text = append(keys, key), rest
	}
	return keys
}

// followsIndex reports whether a text ends in the function index, with or without a variable after it.
func followsIndex(text string) bool {
	text = strings.TrimRightFunc(text, func(r rune) bool { return r == '$' || search.IsWordLetter(r) })
	function := strings.TrimRight(text, spaces)
	before, isIndex := strings.CutSuffix(function, "index")
	return isIndex && function != text && !endsInWord(before)
}
