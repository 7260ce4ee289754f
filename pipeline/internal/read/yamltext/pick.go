package yamltext

import (
	"bytes"
	"slices"
)

// Pick returns a document's top-level key with only the given fields below it, without parsing anything.
// A value that is not in block style is returned whole.
func Pick(text []byte, key string, fields ...string) []byte {
	if !bytes.HasPrefix(text, []byte(key+":")) {
		at := bytes.Index(text, []byte("\n"+key+":"))
		if at < 0 {
			return nil
		}
		text = text[at+1:]
	}
	keyLine, below, _ := bytes.Cut(text, []byte("\n"))
	if !opensBlock(keyLine[len(key)+1:]) {
		return text
	}
	picked := []byte(key + ":\n")
	fieldIndentation, wanted := 0, false
	for line := range bytes.Lines(below) {
		content := bytes.TrimLeft(line, " ")
		indentation := len(line) - len(content)
		if fieldIndentation == 0 || indentation <= fieldIndentation {
			if isAside(line) {
				continue
			}
			if indentation == 0 {
				break
			}
			fieldIndentation = max(fieldIndentation, indentation)
			name, _, _ := bytes.Cut(content, []byte(":"))
			wanted = indentation == fieldIndentation && slices.Contains(fields, string(bytes.Trim(name, `"' `)))
		}
		if wanted {
			picked = append(picked, line...)
		}
	}
	return picked
}
