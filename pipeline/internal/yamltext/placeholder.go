package yamltext

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Masked is a document whose placeholders are replaced by plain words, so that it parses.
type Masked struct {
	Text []byte
	// Unknowable is the first line at which template logic may add or choose content outside metadata, or 0.
	Unknowable int
	hidden     []string
}

var (
	// Text that looks like a token is hidden too, or it would be taken for one.
	placeholder = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|\$\{[^{}\n]*\}|<%.*?%>|\{[A-Z][A-Z0-9_]+\}|zqph`)
	token       = regexp.MustCompile(`zqph(\d+)zq`)
	onlyTokens  = regexp.MustCompile(`^\s*(?:zqph\d+zq\s*)+$`)
	// Dropping these keeps everything that the template can emit. After "else" it would not: the last key wins.
	harmless = regexp.MustCompile(`^(?:\{\{|\{%)-?\s*(?:if\b|with\b|range\b|for\b|end|set\b|/\*|\$\w+\s*:?=)`)
)

// Mask hides {{x}}, ${X}, {NAME}, {% x %} and <% x %>. Lines that hold nothing else become blank, so conditional parts are all read.
func Mask(text []byte) Masked {
	m := Masked{Text: text}
	if !mayHavePlaceholder(text) {
		return m
	}
	m.Text = placeholder.ReplaceAllFunc(text, func(found []byte) []byte {
		// Braces that merely open in one comment and close in another must not swallow the rules between them.
		if bytes.Contains(found, []byte("\n")) && !harmless.Match(found) {
			return found
		}
		m.hidden = append(m.hidden, string(found))
		return fmt.Appendf(nil, "zqph%dzq%s", len(m.hidden)-1, strings.Repeat("\n", bytes.Count(found, []byte("\n"))))
	})
	lines := bytes.Split(m.Text, []byte("\n"))
	inMetadata := false
	for i, line := range lines {
		if !onlyTokens.Match(line) {
			if len(line) > 0 && !bytes.ContainsAny(line[:1], " \t\r#") {
				inMetadata = bytes.HasPrefix(line, []byte("metadata:"))
			}
			continue
		}
		for _, word := range token.FindAll(line, -1) {
			if action := m.Restore(string(word)); m.Unknowable == 0 && !harmless.MatchString(action) && !inMetadata {
				m.Unknowable = i + 1
			}
		}
		lines[i] = nil
	}
	m.Text = bytes.Join(lines, []byte("\n"))
	return m
}

// mayHavePlaceholder spares most documents the regular expression.
func mayHavePlaceholder(text []byte) bool {
	for rest := text; ; {
		i := bytes.IndexByte(rest, '{')
		if i < 0 || i == len(rest)-1 {
			return bytes.Contains(text, []byte("${")) || bytes.Contains(text, []byte("<%"))
		}
		if rest = rest[i+1:]; rest[0] == '{' || rest[0] == '%' || 'A' <= rest[0] && rest[0] <= 'Z' {
			return true
		}
	}
}

// Restore puts the placeholders back into text that came from the masked document.
func (m Masked) Restore(text string) string {
	return m.RestoreWith(text, func(original string) string { return original })
}

// RestoreWith is Restore with each placeholder passed through escape.
func (m Masked) RestoreWith(text string, escape func(string) string) string {
	if len(m.hidden) == 0 {
		return text
	}
	return token.ReplaceAllStringFunc(text, func(word string) string {
		i, err := strconv.Atoi(word[len("zqph") : len(word)-len("zq")])
		if err != nil || i >= len(m.hidden) {
			return word
		}
		return escape(m.hidden[i])
	})
}
