package markers

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	separators          = " \t\r\n;&|()<>"
	quotesAndExpansions = "\"'\\$`"
	// parseCost is the work that starting the parser counts as, in bytes.
	parseCost = 128
)

var (
	// redirection matches the operator of one, such as "2>&". Its target is the next word.
	redirection = regexp.MustCompile(`^(?:\d*|&)[<>][<>&|-]*`)
	escape      = regexp.MustCompile(`\\(.)`)
)

// statements splits a line into commands, and those into expanded words. A parenthesis is a command of its own.
//
// The parser is given one word at a time. Its grammar of statements would refuse what has to be read here: a line out
// of a loop or a here-document, a recipe with unknown make variables, and a script with a mistake somewhere else.
func (s *shell) statements(line string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var words []string
		isTarget := false
		// The parser refuses invalid UTF-8 and skips NUL bytes.
		rest := strings.ReplaceAll(strings.ToValidUTF8(line, "\ufffd"), "\x00", unknown)
		for {
			rest = strings.TrimLeft(rest, " \t\r\n")
			if rest == "" || rest[0] == '#' {
				yield(words)
				return
			}
			size := len(redirection.FindString(rest))
			switch {
			case size > 0:
				isTarget = true
			case strings.ContainsAny(rest[:1], ";&|()"):
				if !yield(words) || strings.ContainsAny(rest[:1], "()") && !yield([]string{rest[:1]}) {
					return
				}
				words, isTarget, size = nil, false, 1
			default:
				// An assignment is not split into fields, also after a keyword such as export.
				isAssignment := len(words) < 2 && shellAssignment.MatchString(rest)
				var fields []string
				fields, size = s.readWord(rest, isAssignment)
				if !isTarget {
					words = append(words, fields...)
				}
				isTarget = false
			}
			rest = rest[size:]
		}
	}
}

// readWord expands the word that text starts with, and returns its fields and its length in text.
func (s *shell) readWord(text string, isAssignment bool) (fields []string, size int) {
	// Most words have no quotes and no expansions, and need no parser.
	size = strings.IndexAny(text, separators+quotesAndExpansions)
	if size < 0 {
		return []string{text}, len(text)
	}
	if strings.IndexByte(separators, text[size]) >= 0 {
		return []string{text[:size]}, size
	}
	word, size := s.parseWord(text)
	if word != nil {
		return s.expandWord(word, text[:size], isAssignment), size
	}
	// What stands before the first expansion is kept, so that an unreadable "paths=..." still counts as a path.
	size = strings.IndexAny(text, " \t")
	if size < 0 {
		size = len(text)
	}
	literal := text[:min(size, maxValue)]
	if i := strings.IndexAny(literal, "$`"); i >= 0 {
		literal = literal[:i]
	}
	return []string{strings.Trim(literal, `"'`) + unknown}, size
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.RecoverErrors(maxNesting)) }}

// parseWord returns the word that text starts with and its length, or nil. An open quote ends with the text.
func (s *shell) parseWord(text string) (*syntax.Word, int) {
	if s.work > maxWork {
		return nil, 0
	}
	head := text[:min(len(text), maxValue)]
	parser, _ := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	for word, err := range parser.WordsSeq(strings.NewReader(head)) {
		if err == nil {
			size := offsetIn(head, word.End())
			if size > 0 && size < maxValue {
				s.work += parseCost + size
				return word, size
			}
		}
		break
	}
	// A failure may have read all of head, and the next word will do so again.
	s.work += parseCost + len(head)
	return nil, 0
}

// offsetIn returns where a position is in the text that was parsed. A missing closing token stands at its end.
func offsetIn(text string, pos syntax.Pos) int {
	if !pos.IsValid() {
		return len(text)
	}
	return min(int(pos.Offset()), len(text))
}

// expandWord removes the quotes of a word that was parsed from source, and splits it into fields unless keepWhole.
func (s *shell) expandWord(word *syntax.Word, source string, keepWhole bool) []string {
	values := map[string]string{}
	s.bindParts(word.Parts, source, false, values)
	config := &expand.Config{Env: expand.FuncEnviron(func(name string) string { return values[name] })}
	var fields []string
	var err error
	if keepWhole {
		fields = make([]string, 1)
		fields[0], err = expand.Literal(config, word)
	} else {
		fields, err = expand.Fields(config, word)
	}
	if err != nil {
		return []string{unknown}
	}
	return fields
}

// bindParts replaces each expansion by a plain variable, and adds its value to values. Literal text becomes quoted.
// So the expand package never computes with an unknown value, looks up a home folder or multiplies braces.
func (s *shell) bindParts(parts []syntax.WordPart, source string, quoted bool, values map[string]string) {
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
		case *syntax.DblQuoted:
			s.bindParts(part.Parts, source, true, values)
		case *syntax.Lit:
			if !quoted {
				parts[i] = &syntax.SglQuoted{Value: escape.ReplaceAllString(part.Value, "$1")}
			}
		default:
			name := "v" + strconv.Itoa(len(values))
			values[name] = s.expansion(part, source)
			parts[i] = &syntax.ParamExp{Param: &syntax.Lit{Value: name}}
		}
	}
}

// expansion returns the value of a variable or a command substitution. Any other expansion is unknown.
func (s *shell) expansion(part syntax.WordPart, source string) string {
	value := unknown
	switch part := part.(type) {
	case *syntax.ParamExp:
		value = s.parameter(part, source)
	case *syntax.CmdSubst:
		_, command, _ := strings.Cut(source[offsetIn(source, part.Left):], "(")
		start := len(source) - len(command)
		if part.Backquotes {
			start = offsetIn(source, part.Left) + 1
		}
		if end := offsetIn(source, part.Right); start <= end {
			value = s.output(source[start:end])
		}
	}
	s.work += len(value)
	if s.work > maxWork || len(value) > maxValue {
		return unknown
	}
	return value
}

// parameter reads NAME, NAME[0] and NAME:-default. Any other form is unknown.
func (s *shell) parameter(p *syntax.ParamExp, source string) string {
	index, _ := p.Index.(*syntax.Word)
	isElement := p.Index != nil && (index == nil || index.Lit() != "0")
	if p.Param == nil || isElement || p.Excl || p.Length || p.Slice != nil || p.Repl != nil {
		return unknown
	}
	_, set := s.variables[p.Param.Value]
	switch {
	case p.Exp != nil && !givesDefault(p.Exp.Op):
		return unknown
	case p.Exp == nil || set:
		return s.variable(p.Param.Value)
	case p.Exp.Word == nil:
		return ""
	case s.depth >= maxNesting:
		return unknown
	}
	s.depth++
	defer func() { s.depth-- }()
	return s.expandWord(p.Exp.Word, source, true)[0]
}

func givesDefault(op syntax.ParExpOperator) bool {
	return op == syntax.DefaultUnset || op == syntax.DefaultUnsetOrNull ||
		op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull
}
