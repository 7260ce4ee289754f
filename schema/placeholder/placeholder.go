// Package placeholder tells text that is filled in at install time from text that stands for itself.
package placeholder

import (
	"regexp"
	"strings"
)

// Template is the regular expression for the forms that keep YAML from parsing: {{x}}, {% x %}, <% x %>, ${X} and
// {NAME}.
const Template = `(?s:\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|\$\{[^{}\n]*\}|\{[A-Z][A-Z0-9_]+\})`

var (
	// form adds $(X) and $X.
	form = regexp.MustCompile(Template + `|\$\([^()]*\)|\$\w+`)
	// proseForm adds {x} and <x>, which people write in documents. In a manifest they may be a GUID or an address.
	proseForm = regexp.MustCompile(form.String() + `|\{[^{}"]+\}|<[^<>]+>`)
	// hint is how install scripts mark text for sed or printf, and what is left of a form that was cut short.
	hint = regexp.MustCompile(`\{\{|\{%|\$|%[sv(]|%\w+%|__|@\w+@|[A-Z]{2,}_[A-Z]|PLACEHOLDER|REPLACE`)
)

// In reports whether text holds a placeholder.
func In(text string) bool { return has(form, text) }

// MayBeIn also accepts conventions such as <x>, %s, __x__, @x@ and REPLACE_ME, which may be meant as they are.
// So they excuse a name that is not valid, and never make two names the same.
func MayBeIn(text string) bool {
	isSign := func(r rune) bool { return r >= '@' && r <= 'Z' || r == '_' || r == '%' || begins(r) }
	return strings.ContainsFunc(text, isSign) && (has(proseForm, text) || hint.MatchString(text))
}

// IsPlain reports whether text has nothing but lower-case letters, digits, dashes, dots and slashes, as nearly every
// name has. It is far cheaper than looking for what else it may hold.
func IsPlain(text string) bool {
	for _, c := range []byte(text) {
		if (c < 'a' || c > 'z') && (c < '-' || c > '9') {
			return false
		}
	}
	return true
}

// IsNamespace reports whether a namespace is there to be replaced. Scaffolds write "system" for an overlay to replace,
// and no real namespace has capitals, dots or any of the signs that scripts use.
func IsNamespace(namespace string) bool {
	return namespace == "system" || strings.Contains(namespace, "placeholder") ||
		strings.ContainsAny(namespace, "{<$%_.") || namespace != strings.ToLower(namespace)
}

// ReplaceAll returns text with each placeholder replaced.
func ReplaceAll(text, replacement string) string { return replace(form, text, replacement) }

// ReplaceInProse is ReplaceAll for the text of a document, where {x} and <x> are placeholders too.
func ReplaceInProse(text, replacement string) string { return replace(proseForm, text, replacement) }

// SameShape reports whether two names differ at most in what their placeholders are called.
func SameShape(a, b string) bool {
	return a == b || In(a) && In(b) && ReplaceAll(a, "\x00") == ReplaceAll(b, "\x00")
}

// MayBeSame reports whether filling in the placeholders of one name can give the other. A name that is nothing but a
// placeholder says too little for that.
func MayBeSame(a, b string) bool { return SameShape(a, b) || fills(a, b) || fills(b, a) }

func fills(pattern, text string) bool {
	if !In(pattern) || ReplaceAll(pattern, "") == "" {
		return false
	}
	parts := form.Split(pattern, -1)
	for i := range parts {
		parts[i] = regexp.QuoteMeta(parts[i])
	}
	matches, err := regexp.MatchString("^"+strings.Join(parts, ".+")+"$", text)
	return matches && err == nil
}

// begins reports whether a placeholder can begin with a character.
func begins(r rune) bool { return r == '{' || r == '<' || r == '$' }

// has spares the regular expression both plain names and the usual form.
func has(forms *regexp.Regexp, text string) bool {
	if !strings.ContainsFunc(text, begins) {
		return false
	}
	_, rest, _ := strings.Cut(text, "{{")
	return strings.Contains(rest, "}}") || forms.MatchString(text)
}

func replace(forms *regexp.Regexp, text, replacement string) string {
	if !strings.ContainsFunc(text, begins) {
		return text
	}
	before, rest, _ := strings.Cut(text, "{{")
	if _, after, closes := strings.Cut(rest, "}}"); closes && !strings.ContainsFunc(before+after, begins) {
		return before + replacement + after
	}
	return forms.ReplaceAllLiteralString(text, replacement)
}
