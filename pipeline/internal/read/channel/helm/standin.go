package helm

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/sprig/v3"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// These words stand for unknown values during a render, and become placeholders afterwards. They are short and plain,
// so that YAML and most functions leave them unchanged.
const (
	namespaceWord = "zqnspzq"
	requiredWord  = "zqreqzq"
	libraryWord   = "zqlibzq"
	standInLength = len(namespaceWord)
)

var (
	placeholders = map[string]string{
		namespaceWord: rbac.UnknownNamespace,
		requiredWord:  "{{required}}",
		libraryWord:   "{{library}}",
	}
	// encodedText is long enough not to be the start of a hash by chance.
	encodedText = regexp.MustCompile(`[A-Za-z0-9+/]{5,}=*`)

	sprigFunctions = sync.OnceValue(sprig.TxtFuncMap)
)

// standInFunctions replaces the template functions after which a stand-in could not be found again.
func (r *rendering) standInFunctions() map[string]any {
	functions := map[string]any{"trunc": trunc, "substr": substr}
	for _, name := range []string{"sha1sum", "sha256sum", "sha512sum", "adler32sum", "b64enc", "b32enc"} {
		if encode, found := sprigFunctions()[name].(func(string) string); found {
			functions[name] = func(text string) string { return r.derive(text, encode(text)) }
		}
	}
	return functions
}

// derive remembers a result that depends on a stand-in. That of several lines is a checksum or a file, and no name.
func (r *rendering) derive(text, result string) string {
	if !strings.Contains(text, "\n") && standInsIn(text) != nil {
		r.derived = append(r.derived, strings.ToLower(result))
	}
	return result
}

func trunc(count int, text string) string {
	if count < 0 {
		return substr(len(text)+count, len(text), text)
	}
	return substr(0, count, text)
}

// substr keeps a stand-in whole if it keeps any of it.
func substr(start, end int, text string) string {
	if end < 0 || end > len(text) {
		end = len(text)
	}
	start = min(max(start, 0), end)
	if start == end {
		return ""
	}
	for _, word := range standInsIn(text) {
		if word < end && start < word+standInLength {
			start, end = min(start, word), max(end, word+standInLength)
		}
	}
	return text[start:end]
}

// standInsIn returns the offsets of the stand-ins, in upper or lower case.
func standInsIn(text string) (offsets []int) {
	const toLower = 'a' - 'A'
	for i := 0; i+standInLength <= len(text); i++ {
		if text[i]|toLower == 'z' && placeholders[strings.ToLower(text[i:i+standInLength])] != "" {
			offsets = append(offsets, i)
			i += standInLength - 1
		}
	}
	return offsets
}

// withPlaceholders returns the output with a placeholder for each stand-in, and for what was computed from one.
func (r *rendering) withPlaceholders() (reply, error) {
	text, err := json.Marshal(r.output)
	if err != nil {
		return reply{}, err
	}
	if len(r.derived) > 0 {
		text = encodedText.ReplaceAllFunc(text, r.placeholderIfDerived)
	}
	var filled []byte
	done := 0
	for _, at := range standInsIn(string(text)) {
		filled = append(filled, text[done:at]...)
		done = at + standInLength
		filled = append(filled, placeholders[strings.ToLower(string(text[at:done]))]...)
	}
	return reply{Output: append(filled, text[done:]...)}, nil
}

// placeholderIfDerived gives each result a placeholder of its own, so that two names stay two.
func (r *rendering) placeholderIfDerived(word []byte) []byte {
	start := string(bytes.ToLower(word))
	i := slices.IndexFunc(r.derived, func(result string) bool { return strings.HasPrefix(result, start) })
	if i < 0 {
		return word
	}
	return []byte("{{computed-" + hashOf(r.derived[i])[:6] + "}}")
}
