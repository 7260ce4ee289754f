package markers

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// expand replaces make's variables and functions in text.
// locals are the arguments of a call and the automatic variables.
func (m *makefile) expand(text string, locals map[string]string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	m.work += len(text) + 16
	if m.depth >= maxNesting || m.work > maxWork {
		return unknown
	}
	m.depth++
	defer func() { m.depth-- }()
	var out strings.Builder
	for out.Len() <= maxValue {
		before, rest, _ := strings.Cut(text, "$")
		out.WriteString(before)
		if rest == "" {
			break
		}
		switch text = rest[1:]; rest[0] {
		case '$':
			out.WriteByte('$')
		case '(', '{':
			inner := enclosed(rest)
			out.WriteString(m.reference(inner, locals))
			text = rest[min(len(inner)+2, len(rest)):]
		default:
			out.WriteString(m.value(rest[:1], locals))
		}
	}
	return m.bounded(out.String())
}

// bounded counts text as work, and returns it unless it or the work so far is over the limit.
func (m *makefile) bounded(text string) string {
	m.work += len(text)
	if len(text) > maxValue || m.work > maxWork {
		return unknown
	}
	return text
}

func (m *makefile) reference(text string, locals map[string]string) string {
	if i := indexOutside(text, " \t"); i > 0 {
		return m.function(text[:i], strings.TrimSpace(text[i:]), locals)
	}
	name, substitution, _ := strings.Cut(m.expand(text, locals), ":")
	value := m.value(name, locals)
	if from, to, found := strings.Cut(substitution, "="); found {
		if !strings.Contains(from, "%") {
			from = "%" + from
			to = "%" + to
		}
		return substitute(from, to, value)
	}
	return value
}

func (m *makefile) value(name string, locals map[string]string) string {
	if value, set := locals[name]; set {
		return value
	}
	switch v, set := m.variables[name]; {
	case !set:
		return unknownFrom(name)
	case v.expanded:
		return v.text
	default:
		return m.expand(v.text, locals)
	}
}

func (m *makefile) function(name, text string, locals map[string]string) string {
	if name == "shell" {
		sh := newShell(m.dir)
		line := m.expand(text, locals)
		sh.work = m.work
		defer func() { m.work = sh.work }()
		return sh.output(line)
	}
	arguments := splitArgumentList(text)
	if name == "foreach" && len(arguments) >= 3 {
		inner := map[string]string{}
		maps.Copy(inner, locals)
		return mapWords(m.expand(arguments[1], locals), func(word string) string {
			inner[strings.TrimSpace(arguments[0])] = word
			return m.bounded(m.expand(strings.Join(arguments[2:], ","), inner))
		})
	}
	for i := range arguments {
		arguments[i] = m.expand(arguments[i], locals)
	}
	if name == "call" {
		inner := map[string]string{}
		maps.Copy(inner, locals)
		for i, argument := range arguments {
			inner[strconv.Itoa(i)] = argument
		}
		m.work += 16 * len(inner)
		return m.value(strings.TrimSpace(arguments[0]), inner)
	}
	if !isKnown(strings.Join(arguments, "")) {
		return unknownFrom(text)
	}
	return textFunction(name, arguments, path.Join(root, m.dir))
}

func textFunction(name string, arguments []string, dir string) string {
	first := arguments[0]
	last := arguments[len(arguments)-1]
	words := strings.Fields(last)
	switch {
	case name == "strip":
		return strings.Join(words, " ")
	case name == "firstword":
		return strings.Join(words[:min(1, len(words))], "")
	case name == "lastword":
		return strings.Join(words[max(0, len(words)-1):], "")
	case name == "abspath" || name == "realpath":
		return mapWords(last, func(w string) string { return absolute(dir, w) })
	case name == "dir":
		return mapWords(last, func(w string) string { return path.Dir(w) + "/" })
	case name == "notdir":
		return mapWords(last, path.Base)
	case name == "addprefix":
		return mapWords(last, func(w string) string { return first + w })
	case name == "addsuffix":
		return mapWords(last, func(w string) string { return w + first })
	case name == "subst" && len(arguments) == 3 && strings.Count(last, first)*len(arguments[1]) <= maxValue:
		return strings.ReplaceAll(last, first, arguments[1])
	case name == "patsubst" && len(arguments) == 3:
		return substitute(first, arguments[1], last)
	case name == "if" && len(arguments) > 1 && strings.TrimSpace(first) != "":
		return arguments[1]
	case name == "if":
		return strings.Join(arguments[min(2, len(arguments)):], ",")
	case name == "or":
		i := slices.IndexFunc(arguments, func(a string) bool { return strings.TrimSpace(a) != "" })
		return strings.TrimSpace(arguments[max(0, i)])
	}
	return unknown
}

func substitute(from, to, text string) string {
	return mapWords(text, func(word string) string {
		if stem, matches := stemOf(from, word); matches {
			return strings.Replace(to, "%", stem, 1)
		}
		return word
	})
}

func stemOf(pattern, word string) (string, bool) {
	before, after, wild := strings.Cut(pattern, "%")
	stem, starts := strings.CutPrefix(word, before)
	stem, ends := strings.CutSuffix(stem, after)
	if !starts || !ends || !wild && stem != "" {
		return "", false
	}
	return stem, true
}

func mapWords(text string, change func(string) string) string {
	words := strings.Fields(text)
	size := 0
	for i := range words {
		words[i] = change(words[i])
		size += len(words[i])
		if size > maxValue {
			return unknown
		}
	}
	return strings.Join(words, " ")
}

func splitArgumentList(text string) []string {
	var arguments []string
	for i := indexOutside(text, ","); i >= 0; i = indexOutside(text, ",") {
		arguments = append(arguments, text[:i])
		text = text[i+1:]
	}
	return append(arguments, text)
}

// indexOutside returns the first of chars that is in no $(...) or ${...}, or -1.
func indexOutside(text, chars string) int {
	for i := 0; i < len(text); i++ {
		if strings.IndexByte(chars, text[i]) >= 0 {
			return i
		}
		if text[i] == '$' && i+1 < len(text) && (text[i+1] == '(' || text[i+1] == '{') {
			i += len(enclosed(text[i+1:])) + 2
		}
	}
	return -1
}

// enclosed returns what stands between the bracket that text starts with and its partner, or all the rest.
func enclosed(text string) string {
	closer := byte(')')
	depth := 0
	if text[0] == '{' {
		closer = '}'
	}
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			depth++
		case closer:
			depth--
			if depth == 0 {
				return text[1:i]
			}
		}
	}
	return text[1:]
}
