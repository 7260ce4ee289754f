package gocode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// texts returns the strings that v may be.
func (e *evaluator) texts(v value) []string {
	var texts []string
	for _, option := range e.options(v) {
		switch option := option.(type) {
		case text:
			texts = append(texts, string(option))
		case boolean:
			texts = append(texts, strconv.FormatBool(bool(option)))
		case unknown:
			texts = append(texts, option.placeholder())
		case nil:
			texts = append(texts, "")
		default:
			texts = append(texts, newPlaceholder("value"))
		}
	}
	return texts
}

// names returns the strings that v may be, without the vaguer ones: a name with a default goes by the default.
func (e *evaluator) names(v value) []string {
	vagueness := func(name string) int {
		switch {
		case name == "":
			return 3
		case isOnlyPlaceholder(name):
			return 2
		case placeholder.In(name):
			return 1
		}
		return 0
	}
	names := e.texts(v)
	switch len(names) {
	case 0:
		return []string{""}
	case 1:
		return names
	}
	best := slices.MinFunc(names, func(a, b string) int { return cmp.Compare(vagueness(a), vagueness(b)) })
	if vagueness(best) > 1 {
		return []string{best}
	}
	return slices.DeleteFunc(names, func(name string) bool { return vagueness(name) > vagueness(best) })
}

func (e *evaluator) text(v value) string { return e.names(v)[0] }

// join returns every string that parts may give.
func (e *evaluator) join(parts []value, separator string) value {
	joined := [][]byte{nil}
	for i, part := range parts {
		var longer [][]byte
		ends := e.texts(part)
		for _, end := range ends {
			if i > 0 {
				end = separator + end
			}
			for _, start := range joined {
				cost := len(end)
				if len(ends) > 1 {
					start = slices.Clip(start)
					cost += len(start)
				}
				if !e.spend(1 + cost/bytesPerStep) {
					return unknown{label: "value"}
				}
				longer = append(longer, append(start, end...))
			}
		}
		joined = longer
	}
	options := make([]value, len(joined))
	for i, s := range joined {
		options[i] = text(s)
	}
	return e.either(options, false)
}

func (e *evaluator) format(layout value, arguments []value) value {
	rest := e.text(layout)
	next := 0
	var parts []value
	for {
		match := formatVerb.FindStringSubmatchIndex(rest)
		if match == nil {
			break
		}
		verb := rest[match[0]:match[1]]
		if match[2] >= 0 {
			next, _ = strconv.Atoi(rest[match[2]:match[3]]) // a bad index leaves the verb as it is
			next--
		}
		parts = append(parts, text(rest[:match[0]]))
		rest = rest[match[1]:]
		switch {
		case verb == "%%":
			parts = append(parts, text("%"))
			continue
		case next < 0 || next >= len(arguments):
			parts = append(parts, text(newPlaceholder(verb)))
		case strings.HasSuffix(verb, "q"):
			parts = append(parts, text(`"`), arguments[next], text(`"`))
		default:
			parts = append(parts, arguments[next])
		}
		next++
	}
	return e.join(append(parts, text(rest)), "")
}

// labelsIn returns the labels of the placeholders in text.
func labelsIn(text string) []string {
	var labels []string
	for _, part := range strings.Split(text, "{{")[1:] {
		label, _, _ := strings.Cut(part, "}}")
		labels = append(labels, strings.TrimSpace(label))
	}
	return labels
}

func newPlaceholder(label string) string { return "{{" + label + "}}" }

// placeholder names a field as a parameter would be named, so that passing it another way changes nothing:
// opts.ClusterName, cluster.Name and clusterName are all {{clusterName}}.
func (u unknown) placeholder() string {
	if !u.isField {
		return newPlaceholder(u.label)
	}
	parts := strings.Split(u.label, ".")
	name := parts[len(parts)-1]
	if len(parts) > 1 && name == "Name" {
		name = parts[len(parts)-2] + name
	}
	first, size := utf8.DecodeRuneInString(name)
	return newPlaceholder(string(unicode.ToLower(first)) + name[size:])
}
