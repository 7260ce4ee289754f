package solve

import (
	"testing"

	"sigs.k8s.io/yaml"
)

// FuzzSolve checks that any template is solved to an end, and that marking and forcing leave one that parses.
func FuzzSolve(f *testing.F) {
	const values = `{a: false, mode: x, list: [y], table: {k: {on: true}}, text: "p,q"}`
	for _, text := range []string{
		`{{if and .Values.a (not (eq .Values.mode "x" "z"))}}` + rule + `{{else if has "w" .Values.list}}` + rule + `{{end}}`,
		`{{range $k, $v := .Values.table}}{{with $v.on -}}` + rule + `{{- end}}{{end}}`,
		`{{define "d"}}{{.v | default "b" | quote}}{{end}}{{if include "d" (dict "v" .Values.a)}}` + rule + `{{end}}`,
		`{{$d := dict}}{{$_ := set $d "k" .Values.a}}{{if .Capabilities.APIVersions.Has "x"}}{{if $d.k}}` + rule +
			`{{end}}{{end}}`,
		"rules:\n{{toYaml .Values.extra}}{{range splitList \",\" .Values.text}}" + rule + `{{end}}`,
		`{{$x := merge .Values.table .Values.b}}{{if ternary (dig "k" "on" 0 $x) (index $x "k") .Values.a}}` + rule + `{{end}}`,
	} {
		f.Add(text, values)
	}
	f.Fuzz(func(t *testing.T, text, values string) {
		var defaults map[string]any
		if yaml.Unmarshal([]byte(values), &defaults) != nil {
			return
		}
		c := New([]string{"t"}, map[string]string{"t": text}, defaults)
		c.Walk(Template{File: "t"})
		for _, b := range c.Branches {
			if c.Line(b.Place) < 1 || len(c.Settings(b)) > maxWays {
				t.Fatalf("line %d has the settings %q", c.Line(b.Place), c.Settings(b))
			}
			if !b.Text {
				continue
			}
			_, forced := c.Force(b)
			rewritten := c.Rewrite("t", []Place{b.Place}, forced)
			if Parse(rewritten) == nil {
				t.Fatalf("it was rewritten to %q", rewritten)
			}
		}
	})
}
