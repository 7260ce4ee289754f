package gocode

import (
	"bytes"
	"slices"
	"strings"
)

// declaredNames returns a file's top-level names. It relies on gofmt's layout, which is far cheaper than parsing.
func declaredNames(content []byte) []string {
	if isIgnoredFile(content) {
		return nil
	}
	var names []string
	inGroup := false
	for line := range bytes.Lines(content) {
		if inGroup {
			inGroup = line[0] != ')'
			if !bytes.HasPrefix(line, []byte("\t\t")) {
				names = appendNames(names, string(line))
			}
			continue
		}
		if line[0] != 'f' && line[0] != 'c' && line[0] != 'v' {
			continue
		}
		switch keyword, rest, _ := strings.Cut(string(line), " "); {
		case keyword == "func" && strings.HasPrefix(rest, "("):
			receiver, method, _ := strings.Cut(rest, ") ")
			receiver, _, _ = strings.Cut(receiver, "[")
			names = append(names, identifier(receiver[strings.LastIndexAny(receiver, "( *")+1:])+"."+identifier(method))
		case keyword == "func":
			names = append(names, identifier(rest))
		case keyword == "const" || keyword == "var":
			inGroup = strings.HasPrefix(rest, "(")
			names = appendNames(names, rest)
		}
	}
	slices.Sort(names)
	return slices.Clip(names)
}

func appendNames(names []string, spec string) []string {
	left, _, assigns := strings.Cut(spec, "=")
	for part := range strings.SplitSeq(left, ",") {
		if name := identifier(strings.TrimSpace(part)); name != "" && assigns && !strings.Contains(left, "//") {
			names = append(names, name)
		}
	}
	return names
}

// identifier copies the name that text starts with, so that its line can be freed.
func identifier(text string) string {
	if end := strings.IndexAny(text, " \t\r\n([{:\"`.)"); end >= 0 {
		text = text[:end]
	}
	return strings.Clone(text)
}
