package gitconfig

import (
	"fmt"
	"regexp"
	"strings"
)

// The syntax is that of git-config(1). go-git's parser rejects files that git accepts, such as one with an
// old-style [section.subsection] header or with a setting on the line of its header.
var (
	sectionHeader = regexp.MustCompile(`^\[([A-Za-z0-9.-]+)(?:[ \t\r]+"((?:[^"\\\n]|\\.)*)")?\]`)
	variableName  = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9-]*)[ \t]*([=\n])`)
	escapedChar   = regexp.MustCompile(`\\(.)`)

	valueEscapes = map[byte]string{'\n': "", 'n': "\n", 't': "\t", 'b': "\b", '\\': `\`, '"': `"`}
)

// parser consumes text that ends with a newline.
type parser struct {
	rest    string
	section string // with its subsection
	config  Config
}

// parse returns the settings of all well-formed lines, and an error for the first line that is not.
// The error does not quote the line, which may hold a token.
func parse(text string) (Config, error) {
	text = strings.TrimPrefix(text, "\ufeff") // git skips a UTF-8 byte order mark, and no other
	text = strings.ReplaceAll(text, "\r\n", "\n") + "\n"
	p := parser{rest: text}
	var err error
	for p.rest != "" {
		if p.next() {
			continue
		}
		if err == nil {
			consumed := text[:len(text)-len(p.rest)]
			err = fmt.Errorf("line %d is malformed", strings.Count(consumed, "\n")+1)
		}
		p.skipLine()
	}
	return p.config, err
}

// next consumes a blank, a comment, a header or a setting, and reports whether it is well-formed.
func (p *parser) next() bool {
	switch p.rest[0] {
	case ' ', '\t', '\r', '\n':
		p.rest = p.rest[1:]
	case '#', ';':
		p.skipLine()
	case '[':
		return p.readHeader()
	default:
		return p.readSetting()
	}
	return true
}

func (p *parser) skipLine() { _, p.rest, _ = strings.Cut(p.rest, "\n") }

func (p *parser) readHeader() bool {
	match := sectionHeader.FindStringSubmatch(p.rest)
	if match == nil {
		p.section = "" // what follows does not belong to the section before
		return false
	}
	p.rest = p.rest[len(match[0]):]
	p.section = strings.ToLower(match[1])
	if strings.HasSuffix(match[0], `"]`) {
		p.section += "." + escapedChar.ReplaceAllString(match[2], "$1")
	}
	return true
}

func (p *parser) readSetting() bool {
	match := variableName.FindStringSubmatch(p.rest)
	if match == nil {
		return false
	}
	p.rest = p.rest[len(match[0]):]
	value, ok := "", true
	if match[2] == "=" {
		value, ok = p.readValue()
	}
	if ok {
		p.config = append(p.config, setting{parseKey(p.section + "." + match[1]), value})
	}
	return ok
}

// readValue stops before a comment or the end of the line. It drops unquoted blanks at both ends of the value.
func (p *parser) readValue() (string, bool) {
	var value []byte
	length := 0 // of value without its trailing blanks
	quoted := false
	for ; p.rest != "" && p.rest[0] != '\n'; p.rest = p.rest[1:] {
		switch c := p.rest[0]; {
		case !quoted && (c == '#' || c == ';'):
			return string(value[:length]), true
		case !quoted && (c == ' ' || c == '\t' || c == '\r'):
			if len(value) > 0 {
				value = append(value, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c == '\\':
			p.rest = p.rest[1:]
			unescaped, ok := valueEscapes[p.rest[0]]
			if !ok {
				return "", false
			}
			value = append(value, unescaped...)
		default:
			value = append(value, c)
		}
		length = len(value)
	}
	return string(value[:length]), !quoted
}
