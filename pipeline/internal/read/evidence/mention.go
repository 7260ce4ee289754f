package evidence

import (
	"bytes"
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
	// beforePath is what makes a path of a bare word: a link to it, or a command or flag that takes one.
	beforePath = regexp.MustCompile(`(?:\]\(|(?:^|\W)(?:` + strings.Join(lastWords, "|") + `)[ =]+["']?)$`)
	beforeDir  = regexp.MustCompile(`\b(?:cd|pushd) +["']?(?:\$[({]\w+[)}])?$`)
	// lastWords are those commands and flags. Looking for them first spares beforePath most words of a text.
	lastWords = strings.Fields("-f -k --filename --kustomize cd pushd kustomize")
	fileName  = regexp.MustCompile(`(?i)\.(?:ya?ml|json|tgz)(?:\.\w+)?$`)
	otherFile = regexp.MustCompile(`\.[A-Za-z]+$`)
)

// lookBehind is how much text before a word can make it a path.
const lookBehind = 40

func isSeparator(r rune) bool {
	return r != '/' && r != '.' && r != '-' && r != '_' && r != '+' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

func findMentions(text []byte) mentions {
	var m mentions
	var previous []byte
	for at := 0; at < len(text); {
		skipped := bytes.IndexFunc(text[at:], func(r rune) bool { return !isSeparator(r) })
		if skipped < 0 {
			break
		}
		start := at + skipped
		at = len(text)
		if length := bytes.IndexFunc(text[start:], isSeparator); length >= 0 {
			at = start + length
		}
		word := text[start:at]
		before := text[max(0, start-lookBehind):start]
		mayFollow := bytes.HasSuffix(before, []byte("](")) || slices.Contains(lastWords, string(previous))
		if bytes.ContainsAny(bytes.TrimRight(word, "."), "/.") || mayFollow && beforePath.Match(before) {
			m.add(string(word), bytes.Contains(before, []byte("d ")) && beforeDir.Match(before))
		}
		previous = word
	}
	m.Names = slices.Compact(slices.Sorted(slices.Values(m.Names)))
	m.Dirs = slices.Compact(slices.Sorted(slices.Values(m.Dirs)))
	return m
}

// add keeps what may be a folder, a manifest or a packaged chart.
func (m *mentions) add(word string, isDir bool) {
	if strings.Trim(word, "./") == "" {
		return
	}
	name := path.Clean(strings.TrimRight(word, "."))
	if otherFile.MatchString(name) && !fileName.MatchString(name) {
		return
	}
	m.Names = append(m.Names, name)
	if isDir {
		m.Dirs = append(m.Dirs, name)
	}
}
