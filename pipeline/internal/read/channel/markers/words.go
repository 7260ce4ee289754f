package markers

import (
	"iter"
	"strings"
)

// statement collects the words of one simple command.
type statement struct {
	words   []string
	word    strings.Builder
	started bool
}

// statements splits a line into commands, and those into expanded words. A parenthesis is a command of its own.
func (s *shell) statements(line string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var st statement
		quoted := false
		for line != "" {
			c, size := line[0], 1
			switch {
			case c == '\\' && len(line) > 1:
				st.add(line[1:2])
				size = 2
			case c == '$' || c == '`':
				var value string
				value, size = s.expansion(line)
				st.addExpanded(value, quoted)
			case c == '"':
				quoted = !quoted
				st.add("")
			case quoted:
				st.add(line[:1])
			case c == '\'':
				text, _, _ := strings.Cut(line[1:], "'")
				st.add(text)
				size = len(text) + 2
			case c == '#' && !st.started:
				size = len(line)
			case c == ' ' || c == '\t':
				st.endWord()
			case c == '&' && strings.HasSuffix(st.word.String(), ">"):
			case strings.IndexByte(";&|()", c) >= 0:
				if !yield(st.take()) || (c == '(' || c == ')') && !yield([]string{line[:1]}) {
					return
				}
			default:
				st.add(line[:1])
			}
			line = line[min(size, len(line)):]
		}
		yield(st.take())
	}
}

// expansion returns the value and the length of the variable or substitution that text starts with.
func (s *shell) expansion(text string) (value string, size int) {
	switch name := variableName.FindString(text[1:]); {
	case text[0] == '`':
		inner, _, _ := strings.Cut(text[1:], "`")
		value, size = s.output(inner), len(inner)+2
	case strings.HasPrefix(text, "$("):
		inner := enclosed(text[1:])
		value, size = s.output(inner), len(inner)+3
	case strings.HasPrefix(text, "${"):
		inner := enclosed(text[1:])
		value, size = s.parameter(inner), len(inner)+3
	case name != "":
		value, size = s.variable(name), len(name)+1
	default:
		return "$", 1
	}
	if s.work += len(value); s.work > maxWork || len(value) > maxValue {
		return unknown, size
	}
	return value, size
}

// parameter reads NAME, NAME[0] and NAME:-default.
func (s *shell) parameter(text string) string {
	name := variableName.FindString(text)
	rest := strings.TrimPrefix(strings.TrimPrefix(text[len(name):], "[0]"), ":")
	_, set := s.variables[name]
	switch {
	case rest == "":
		return s.variable(name)
	case rest[0] != '-' && rest[0] != '=' || s.depth >= maxNesting:
		return unknown
	case set:
		return s.variable(name)
	}
	sub := s.child()
	defer func() { s.work = sub.work }()
	for words := range sub.statements(rest[1:]) {
		return strings.Join(words, " ")
	}
	return ""
}

// enclosed returns what stands between the bracket that text starts with and its partner, or all the rest.
func enclosed(text string) string {
	closer, depth := byte(')'), 0
	if text[0] == '{' {
		closer = '}'
	}
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			depth++
		case closer:
			if depth--; depth == 0 {
				return text[1:i]
			}
		}
	}
	return text[1:]
}

func (st *statement) add(text string) {
	st.word.WriteString(text)
	st.started = true
}

// addExpanded splits a value into words, except in quotes and in an assignment.
func (st *statement) addExpanded(value string, quoted bool) {
	if quoted || len(st.words) < 2 && shellAssignment.MatchString(st.word.String()[:min(st.word.Len(), 100)]) {
		st.add(value)
		return
	}
	for i, field := range strings.Fields(value) {
		if i > 0 {
			st.endWord()
		}
		st.add(field)
	}
}

func (st *statement) endWord() {
	if st.started {
		st.words = append(st.words, st.word.String())
	}
	st.word.Reset()
	st.started = false
}

func (st *statement) take() []string {
	st.endWord()
	words := st.words
	st.words = nil
	return words
}
