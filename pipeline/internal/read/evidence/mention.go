package evidence

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

// mentions are the words of a text that may be paths.
type mentions struct {
	// Names has one on each line.
	Names string `json:",omitempty"`
	// Dirs are the folders that the text changes into.
	Dirs []string `json:",omitempty"`
}

var (
	// beforeWord is what may stand between a command or flag and its path.
	beforeWord = regexp.MustCompile(`^[ =]+["']?`)
	beforeDir  = regexp.MustCompile(`\b(?:cd|pushd) +["']?(?:\$[({]\w+[)}])?$`)

	// takePath are the commands and flags after which a bare word is a path.
	takePath      = []string{"cd", "pushd", "-f", "-k", "--filename", "--kustomize"}
	manifestTypes = []string{".yaml", ".yml", ".json", ".tgz"}
)

// lookBehind is how much text before a word can make it a folder to change into.
const lookBehind = 40

// inPath is ASCII only, since some scripts leave no space between a path and the words around it.
var inPath = func() (set [256]bool) {
	for _, b := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/.-_+") {
		set[b] = true
	}
	return set
}()

// wordAround returns where the run of a path's characters starts and ends that has the given offset in it or at its end.
func wordAround(text []byte, at int) (start, end int) {
	for start = at; start > 0 && inPath[text[start-1]]; {
		start--
	}
	for end = at; end < len(text) && inPath[text[end]]; {
		end++
	}
	return start, end
}

// findMentions visits only the words that have a sign of a path in or before them, as a script may hold a whole bundle.
func findMentions(text []byte) mentions {
	text = yamltext.WithoutSchemas(text)
	var names, dirs []string
	add := func(start, end int) {
		name := pathIn(string(text[start:end]))
		if name == "" {
			return
		}
		names = append(names, name)
		if before := text[max(0, start-lookBehind):start]; search.Has(before, "cd ", "pushd ") && beforeDir.Match(before) {
			dirs = append(dirs, name)
		}
	}
	for _, sign := range []string{"/", "."} {
		start, end := 0, 0
		for at := range search.All(text, sign) {
			if at < end {
				continue
			}
			if start, end = wordAround(text, at); looksLikePath(text[start:end]) {
				add(start, end)
			}
		}
	}
	for _, at := range search.All(text, "](") {
		add(wordAround(text, at))
	}
	for _, command := range takePath {
		for start, end := range search.All(text, command) {
			if end < len(text) && inPath[text[end]] || start > 0 && inPath[text[start-1]] {
				continue
			}
			if between := beforeWord.Find(text[end:]); between != nil {
				add(wordAround(text, end+len(between)))
			}
		}
	}
	return mentions{asLines(names), rbac.Distinct(dirs)}
}

// asLines sorts names and gives each once.
func asLines(names []string) string { return strings.Join(append(rbac.Distinct(names), ""), "\n") }

func looksLikePath(word []byte) bool {
	// A full stop at the end is that of a sentence.
	for i, b := range word {
		if b == '/' || b == '.' && i < len(word)-1 {
			return true
		}
	}
	return false
}

// isManifestName also takes a template such as "role.yaml.in".
func isManifestName(name string) bool {
	ext := path.Ext(name)
	inner := path.Ext(name[:len(name)-len(ext)])
	return slices.ContainsFunc(manifestTypes, func(wanted string) bool {
		return strings.EqualFold(ext, wanted) || strings.EqualFold(inner, wanted)
	})
}

// pathIn returns a word as a path if it may be a folder, a manifest or a packaged chart, or else "".
func pathIn(word string) string {
	if strings.Trim(word, "./") == "" {
		return ""
	}
	name := path.Clean(strings.TrimRight(word, "."))
	// A folder's name may end in a version.
	if isFile := strings.ContainsFunc(path.Ext(name), unicode.IsLetter); isFile && !isManifestName(name) {
		return ""
	}
	return name
}
