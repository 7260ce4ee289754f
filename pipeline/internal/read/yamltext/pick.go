package yamltext

import (
	"bytes"
	"slices"
)

// Pick returns a document's top-level key with only the given fields below it, without parsing anything.
// Reading ends once all are found. A value that is not in block style is returned whole.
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
	found := map[string]bool{}
	for fieldIndentation := 0; len(below) > 0 && len(found) < len(fields); {
		line, rest, _ := bytes.Cut(below, []byte("\n"))
		content := bytes.TrimLeft(line, " ")
		indentation := len(line) - len(content)
		if indentation == 0 && !isAside(line) {
			break
		}
		// A quoted text may go on at any indentation.
		if isAside(line) || fieldIndentation > 0 && indentation != fieldIndentation {
			below = rest
			continue
		}
		fieldIndentation = indentation
		rest = rest[blockLength(rest, indentation):]
		written, _, _ := bytes.Cut(content, []byte(":"))
		if name := string(bytes.Trim(written, `"' `)); slices.Contains(fields, name) {
			picked = append(picked, below[:len(below)-len(rest)]...)
			found[name] = true
		}
		below = rest
	}
	return picked
}
