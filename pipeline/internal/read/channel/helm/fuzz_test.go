package helm

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
)

// FuzzTemplateText covers what is read from the text of a template or a render without parsing it.
func FuzzTemplateText(f *testing.F) {
	f.Add(role(`{{include "name" .}}`) + `{{define "name"}}{{index .Values "a" "b"}}{{required "x" .Values.c}}{{end}}`)
	f.Add(" \n--- \n---\n  ---\n---x\n---- \n--- ---\n{name: a-, serviceAccountName: ''}\n  name:\n")
	separator := regexp.MustCompile(`(?m)^---\s+`)
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Count(text, "\n") + 1
		for _, d := range traitsOf(text).definitions {
			if !strings.Contains(text, d.text) || d.linesBefore >= lines {
				t.Errorf("%+v is not in the text", d)
			}
		}
		for _, s := range sketchOf(excerpt{Text: text}) {
			if s.at.Line > lines {
				t.Errorf("an object stands on line %d of %d", s.at.Line, lines)
			}
		}
		for _, keys := range referencesIn(text).values {
			if len(keys) > 0 && !strings.Contains(strings.ReplaceAll(text, `\"`, `"`), keys[0]) {
				t.Errorf("it does not name the value %q", keys)
			}
		}
		trimmed := separator.ReplaceAllString(strings.TrimLeftFunc(text, unicode.IsSpace), "---\n")
		if got := string(trimDocuments(text)); got != trimmed {
			t.Errorf("trimmed to %q, want %q", got, trimmed)
		}
		if diff := cmp.Diff(nameField.FindAllStringSubmatchIndex(text, -1), namesIn([]byte(text), true)); diff != "" {
			t.Errorf("names (-want +got):\n%s", diff)
		}
	})
}
