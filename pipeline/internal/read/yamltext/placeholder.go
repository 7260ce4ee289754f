package yamltext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// Masked is a document whose placeholders are replaced by plain words, so that it parses.
type Masked struct {
	Text []byte
	// Unknowable is the first line at which template logic may add or choose content outside metadata, or 0.
	Unknowable int
	hidden     []string
	blocks     []block
	// open has the indexes of the blocks that have not ended yet.
	open []int
}

var (
	// Text that looks like a token is hidden too, or it would be taken for one.
	toHide     = regexp.MustCompile(`^(?:` + placeholder.Template + `|zqph)`)
	token      = regexp.MustCompile(`zqph(\d+)zq`)
	onlyTokens = regexp.MustCompile(`^\s*(?:zqph\d+zq\s*)+$`)
	// Dropping these keeps everything that the template can emit. After "else" it would not: the last key wins.
	harmless = regexp.MustCompile(`^(?:\{\{|\{%)-?\s*(?:if\b|with\b|range\b|for\b|end|set\b|/\*|\$\w+\s*:?=)`)
)

// Mask hides {{x}}, ${X}, {NAME}, {% x %} and <% x %>.
// Lines that hold nothing else become blank, so conditional parts are all read.
func Mask(text []byte) Masked {
	m := Masked{Text: text}
	if !mayHavePlaceholder(text) {
		return m
	}
	m.Text = nil
	done := 0
	for _, span := range spansToHide(text) {
		found := text[span[0]:span[1]]
		breaks := bytes.Count(found, []byte("\n"))
		// Braces that merely open in one comment or value and close in another must not swallow the rules between them.
		if breaks > 0 && (!harmless.Match(found) || !startsLine(text, span[0])) {
			continue
		}
		m.Text = append(m.Text, text[done:span[0]]...)
		m.Text = fmt.Appendf(m.Text, "zqph%dzq%s", len(m.hidden), strings.Repeat("\n", breaks))
		m.hidden = append(m.hidden, string(found))
		done = span[1]
	}
	m.Text = append(m.Text, text[done:]...)
	lines := bytes.Split(m.Text, []byte("\n"))
	inMetadata := false
	for i, line := range lines {
		var words [][]byte
		if search.Has(line, "zqph") {
			words = token.FindAll(line, -1)
		}
		for _, word := range words {
			m.track(m.Restore(string(word)), i+1)
		}
		if words == nil || !onlyTokens.Match(line) {
			if len(line) > 0 && !bytes.ContainsAny(line[:1], " \t\r#") {
				inMetadata = bytes.HasPrefix(line, []byte("metadata:"))
			}
			continue
		}
		for _, word := range words {
			if action := m.Restore(string(word)); m.Unknowable == 0 && !harmless.MatchString(action) && !inMetadata {
				m.Unknowable = i + 1
			}
		}
		lines[i] = nil
	}
	m.Text = bytes.Join(lines, []byte("\n"))
	return m
}

// spansToHide skips to each byte that may start a match, which the regular expression would take far longer to find.
func spansToHide(text []byte) (spans [][2]int) {
	// A closer is blanked once the text has no more of it, or each opener would cost a search of the whole rest.
	closers := map[string]string{"{{": "}}", "{%": "%}", "<%": "%>"}
	for from := 0; ; {
		skipped := bytes.IndexAny(text[from:], "{<$z")
		if skipped < 0 {
			return spans
		}
		from += skipped
		rest, length := text[from:], 0
		opener := string(rest[:min(len(rest), 2)])
		if closer, opens := closers[opener]; closer != "" {
			if inside := bytes.Index(rest[len(opener):], []byte(closer)); inside >= 0 {
				length = len(opener) + inside + len(closer)
			} else {
				closers[opener] = ""
			}
		} else if !opens && (mayStartPlaceholder(rest) || opener == "zq") {
			length = len(toHide.Find(rest))
		}
		if length > 0 {
			spans = append(spans, [2]int{from, from + length})
		}
		from += max(length, 1)
	}
}

func startsLine(text []byte, at int) bool {
	before := bytes.TrimRight(text[:at], " \t")
	return len(before) == 0 || before[len(before)-1] == '\n'
}

// mayHavePlaceholder spares most documents the regular expression.
func mayHavePlaceholder(text []byte) bool {
	for at := range search.All(text, "{") {
		if mayStartPlaceholder(text[at:]) {
			return true
		}
	}
	return search.Has(text, "${", "<%")
}

func mayStartPlaceholder(text []byte) bool {
	switch string(text[:min(len(text), 2)]) {
	case "{{", "{%", "<%", "${":
		return true
	}
	return len(text) > 1 && text[0] == '{' && 'A' <= text[1] && text[1] <= 'Z'
}

// Restore puts the placeholders back into text that came from the masked document.
func (m Masked) Restore(text string) string {
	if len(m.hidden) == 0 {
		return text
	}
	return string(m.restore([]byte(text), func(placeholder string) []byte { return []byte(placeholder) }))
}

// RestoreJSON is Restore for the document's values as JSON.
func (m Masked) RestoreJSON(values []byte) []byte {
	return m.restore(values, func(placeholder string) []byte {
		quoted, _ := json.Marshal(placeholder) // a string always encodes
		return quoted[1 : len(quoted)-1]
	})
}

func (m Masked) restore(text []byte, escape func(string) []byte) []byte {
	if len(m.hidden) == 0 {
		return text
	}
	return token.ReplaceAllFunc(text, func(word []byte) []byte {
		i, err := strconv.Atoi(string(word[len("zqph") : len(word)-len("zq")]))
		if err != nil || i >= len(m.hidden) {
			return word
		}
		return escape(m.hidden[i])
	})
}
