package evidence

import (
	"bytes"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// mentions are the words of a text that may be paths.
type mentions struct {
	Names []string `json:",omitempty"`
	// Dirs are the folders that the text changes into.
	Dirs []string `json:",omitempty"`
}

var (
	// beforeWord is what may stand between a command or flag and its path.
	beforeWord = regexp.MustCompile(`^[ =]+["']?$`)
	beforeDir  = regexp.MustCompile(`\b(?:cd|pushd) +["']?(?:\$[({]\w+[)}])?$`)

	pathFlags     = []string{"-f", "-k", "--filename", "--kustomize"}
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

func isSeparator(r rune) bool { return r > unicode.MaxASCII || !inPath[r] }

// words yields where each run of a path's characters starts and ends.
func words(text []byte) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for end := 0; end < len(text); end++ {
			start := end
			for end < len(text) && inPath[text[end]] {
				end++
			}
			if start < end && !yield(start, end) {
				return
			}
		}
	}
}

func findMentions(text []byte) mentions {
	var m mentions
	var previous []byte
	previousEnd := 0
	for start, end := range words(text) {
		word := text[start:end]
		if looksLikePath(word) || takesPath(previous, text[previousEnd:start]) {
			before := text[max(0, start-lookBehind):start]
			mayEnter := bytes.Contains(before, []byte("cd ")) || bytes.Contains(before, []byte("pushd "))
			m.add(string(word), mayEnter && beforeDir.Match(before))
		}
		previous, previousEnd = word, end
	}
	m.Names = slices.Compact(slices.Sorted(slices.Values(m.Names)))
	m.Dirs = slices.Compact(slices.Sorted(slices.Values(m.Dirs)))
	return m
}

func looksLikePath(word []byte) bool {
	// A full stop at the end is that of a sentence.
	for i, b := range word {
		if b == '/' || b == '.' && i < len(word)-1 {
			return true
		}
	}
	return false
}

// takesPath reports whether a bare word is a path by what stands before it: a link, or a command or flag.
func takesPath(previous, between []byte) bool {
	if len(between) > 1 && bytes.HasSuffix(between, []byte("](")) {
		return true
	}
	isCommand := string(previous) == "cd" || string(previous) == "pushd"
	isFlag := len(previous) > 1 && previous[0] == '-' && slices.Contains(pathFlags, string(previous))
	return (isCommand || isFlag) && beforeWord.Match(between)
}

// isManifestName also takes a template such as "role.yaml.in".
func isManifestName(name string) bool {
	name = strings.ToLower(name)
	ext := path.Ext(name)
	return slices.Contains(manifestTypes, ext) || slices.Contains(manifestTypes, path.Ext(strings.TrimSuffix(name, ext)))
}

// add keeps what may be a folder, a manifest or a packaged chart.
func (m *mentions) add(word string, isDir bool) {
	if strings.Trim(word, "./") == "" {
		return
	}
	name := path.Clean(strings.TrimRight(word, "."))
	// A folder's name may end in a version.
	if isFile := strings.ContainsFunc(path.Ext(name), unicode.IsLetter); isFile && !isManifestName(name) {
		return
	}
	m.Names = append(m.Names, name)
	if isDir {
		m.Dirs = append(m.Dirs, name)
	}
}
