package solve

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const rule = "\n- verbs: [get]\n"

func walked(t *testing.T, text, values string) *Chart {
	t.Helper()
	var defaults map[string]any
	if err := yaml.Unmarshal([]byte(values), &defaults); err != nil {
		t.Fatal(err)
	}
	c := New([]string{"t"}, map[string]string{"t": text}, defaults)
	c.Walk(Template{File: "t"})
	if len(c.Branches) == 0 {
		t.Fatalf("no branch in %s", text)
	}
	return c
}

// Each template has its rule at the @.
func TestSmallestSetting(t *testing.T) {
	const none = "no way"
	for _, c := range []struct{ template, values, want string }{
		{`{{if .Values.a.b}}@{{end}}`, `{a: {b: false}}`, "a.b=true"},
		{`{{if .Values.unlisted}}@{{end}}`, ``, "unlisted=true"},
		{`{{if .Values.a}}@{{end}}`, `{a: true}`, ""},
		{`{{if .Values.a}}{{else}}@{{end}}`, `{a: true}`, "a=false"},
		{`{{if and .Values.a .Values.b (not .Values.c)}}@{{end}}`, `{a: true, c: true}`, "b=true,c=false"},
		{`{{if or (and .Values.a .Values.b) .Values.c}}@{{end}}`, ``, "c=true"},
		{`{{if .Values.a}}{{if not .Values.a}}@{{end}}{{end}}`, ``, none},
		{`{{if false}}@{{end}}`, ``, none},
		{`{{if eq .Values.mode "a,b"}}@{{end}}`, `{mode: x}`, `mode=a\,b`},
		{`{{if ne .Values.mode "x"}}@{{end}}`, `{mode: x}`, "mode="},
		{`{{if eq (.Values.mode | default "x") "x"}}@{{end}}`, ``, ""},
		{`{{if has "web" .Values.sources}}@{{end}}`, `{sources: [dns]}`, "sources={web}"},
		{`{{range .Values.sources}}{{if eq . "web"}}@{{end}}{{end}}`, `{sources: [dns]}`, "sources={web}"},
		{`{{range .Values.in}}@{{.name}}{{end}}`, `{in: []}`, "in[0].name=my-value"},
		{`{{range $k, $v := .Values.parts}}{{if $v.live}}@{{end}}{{end}}`, `{parts: {web: {live: false}}}`, "parts.web.live=true"},
		{`{{with .Values.a}}{{if .b}}@{{end}}{{end}}`, `{a: {}}`, "a.b=true"},
		{`{{if index .Values.cm "exec.enabled"}}@{{end}}`, ``, `cm.exec\.enabled=true`},
		{`{{if dig "a" "b" false .Values.c}}@{{end}}`, ``, "c.a.b=true"},
		{`{{if gt (len .Values.names) 0}}@{{end}}`, `{names: []}`, "names={my-value}"},
		{`{{$x := false}}{{if .Values.a}}{{$x = true}}{{end}}{{if $x}}@{{end}}`, ``, "a=true"},
		{`{{$c := merge .Values.a .Values.b}}{{if $c.live}}@{{end}}`, ``, "a.live=true"},
		{`{{define "on"}}{{if .Values.a}}true{{end}}{{end}}{{if include "on" . | eq "true"}}@{{end}}`, ``, "a=true"},
		{`{{define "r"}}{{if .own.live}}@{{end}}{{end}}{{include "r" (dict "own" .Values.web)}}`, ``, "web.live=true"},
		{`{{define "r"}}{{include "r" .}}{{end}}{{if and .Values.a (include "r" .)}}@{{end}}`, ``, "a=true"},
		{`{{$all := concat .Values.a .Values.b}}{{if has "x" $all}}@{{end}}`, `{a: [z], b: []}`, "a={x}"},
		{`{{if kindIs "string" .Values.a}}@{{end}}`, `{a: []}`, "a=my-value"},
		{`{{if and .Values.a (unknown .Values.b)}}@{{end}}`, ``, "a=true"},
		{"rules:\n{{if .Values.a}}{{toYaml .Values.rules}}{{end}}", `{rules: [{verbs: [get]}]}`, "a=true"},
		{`{{if .Values.a}}{{.Files.Get "admin.yaml"}}{{end}}`, ``, "a=true"},
		{`{{if .Values.a}}{{range .Values.objects}}{{toYaml .}}{{end}}{{end}}`, `{objects: [{kind: Role}]}`, "a=true"},
		{"{{with .Values.names}}\n  resourceNames: {{toYaml .}}{{end}}", `{names: [a]}`, "names=null"},
	} {
		chart := walked(t, strings.Replace(c.template, "@", rule, 1), c.values)
		got := none
		if settings := chart.Settings(chart.Branches[len(chart.Branches)-1]); len(settings) > 0 {
			got = settings[0].String()
		}
		if got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.template, c.values, got, c.want)
		}
	}
}

func TestForcesOnlyWhatValuesCannotDecide(t *testing.T) {
	c := walked(t, `{{if .Values.a}}{{- if lookup "}}" -}}`+rule+`{{end}}{{end}}`, "")
	setting, forced := c.Force(c.Branches[0])
	if setting.String() != "a=true" || len(forced) != 1 || forced[0].String() != `if lookup "}}"` {
		t.Fatalf("got %v and %v", setting, forced)
	}
	want := "{{if .Values.a}}{{- if true -}}\n{{reachText \"t\" 39}}- verbs: [get]\n{{end}}{{end}}"
	if got := c.Rewrite("t", []Place{c.Branches[0].Place}, forced); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSettingsWithTwoValuesOfOneKeyDoNotCombine(t *testing.T) {
	if both, possible := (Setting{"b=1"}).With(Setting{"a=1", "b=1"}); !possible || both.String() != "a=1,b=1" {
		t.Errorf("got %v, %v", both, possible)
	}
	if both, possible := (Setting{"a=1"}).With(Setting{"a=2"}); possible {
		t.Errorf("got %v", both)
	}
}

func TestWalkEndsOnTemplatesThatMultiply(t *testing.T) {
	text := rule + `{{include "x" .}}`
	for name := "x"; len(name) < maxDepth; name += "x" {
		text += `{{define "` + name + `"}}` + strings.Repeat(`{{include "`+name+`x" .}}`, 9) + `{{end}}`
	}
	if walked(t, text, "").Complete() {
		t.Error("the walk claims to be complete")
	}
}
