package helm

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

// loadText loads a chart in this process.
func loadText(archive string) (*rendering, *loadedChart) {
	var files []file
	for _, f := range txtar.Parse([]byte(archive)).Files {
		files = append(files, file{Name: f.Name, Text: string(f.Data)})
	}
	r := &rendering{namespace: "apps", byMark: map[*common.File]*loadedChart{}}
	return r, r.load(".", files, "app")
}

func TestShortcutRendersAsTheEngineOrLeavesItToIt(t *testing.T) {
	const chart = `-- Chart.yaml --
{apiVersion: v2, name: app, version: 1.0.0}
-- values.yaml --
{a: {list: [1, 2.5, x, null], text: "<y>: '1'"}, nested: "{{ .Values.inner }}", inner: "{{ .Release.Name }}"}
-- rules.txt --
copied
-- templates/_a.tpl --
{{define "twice"}}a{{end}}{{define "emptied"}}kept{{end}}{{define "loop"}}{{include "loop" .}}{{end}}
-- templates/_b.tpl --
{{define "twice"}}b{{end}}{{define "shared"}}parent{{end}}
-- templates/_0.tpl --
{{define "emptied"}} {{end}}
-- templates/z.yaml --
{{$_ := set .Values "changed" .Template.Name}}z
-- charts/sub/Chart.yaml --
{apiVersion: v2, name: sub, version: 1.0.0}
-- charts/sub/templates/s.yaml --
{{define "shared"}}sub{{end}}{{include "shared" .}} {{.Chart.Name}} {{.Template.BasePath}}
-- templates/t.yaml --
`
	for text, taken := range map[string]bool{
		`{{include "twice" .}} {{template "emptied"}} {{include "shared" .}} {{.Values.changed}}`:        true,
		`{{include (print .Template.BasePath "/z.yaml") .}} {{.Files.Get "rules.txt"}} {{.Unset}}`:       true,
		`{{tpl (tpl .Values.nested .) .}} {{tpl "" . | len}} {{tpl "a<no value>" . | len}}`:              true,
		`{{tpl "{{.Values.unset}}{{include \"twice\" .}}{{template \"shared\"}}" . | len}}`:              true,
		`{{toYaml .Values}} {{toJson .Values}} {{mustToJson .Chart}} {{toYaml nil}} {{toYaml "1"}}`:      true,
		`{{fromYaml "a: 1"}} {{fromYaml "[]"}} {{fromYaml ""}} {{fromJson "{}"}} {{fromJson "x"}}`:       true,
		`{{fromYamlArray "[1]"}} {{fromYamlArray "a: 1"}} {{fromJsonArray "[1]"}} {{fromJsonArray "{"}}`: true,
		`{{getHostByName "localhost"}} {{required "why" .Values.unset}} {{.Subcharts.sub.Chart.Name}}`:   true,
		`{{define "k"}}{{.}}{{end}}{{template "k" .Capabilities.KubeVersion}} {{template "k"}}`:          true,

		`{{toToml .Values.a}}`:                     false,
		`{{if false}}{{env "HOME"}}{{end}}`:        false,
		`{{tpl "{{define \"twice\"}}c{{end}}" .}}`: false,
		`{{define "\x00body"}}unused{{end}}`:       false,
		`{{toYaml (float64 "NaN")}}`:               false,
		`{{include "loop" .}}`:                     false,
		`{{include "undefined" .}}`:                false,
		`{{.Values.unset.below}}`:                  false,
	} {
		r, top := loadText(chart + text)
		values, err := r.values(top)
		if err != nil {
			t.Fatal(err)
		}
		r.activate(top)
		got, ok := r.executeParsed(top, values)
		if ok != taken || len(r.running) > 0 {
			t.Errorf("%s: taken is %v, with %d templates under way", text, ok, len(r.running))
		} else if want, err := r.executeInEngine(top, values); ok && (err != nil || !maps.Equal(got, want)) {
			t.Errorf("%s: %v (-engine +shortcut):\n%s", text, err, cmp.Diff(want, got))
		}
	}
}

// Named templates are remembered within a render, so these files call the same ones while values and the file change.
func TestShortcutRepeatsOnlyWhatWouldComeAgain(t *testing.T) {
	actions := []string{
		`{{.Values.n}}`, `{{$.Values.t}}`, `{{.Chart.Name}}`, `{{with .Values.t}}{{.}}{{$.Values.n}}{{end}}`,
		`{{.Template.Name}}`, `{{with .Values.t}}{{$.Template.Name}}{{end}}`, `{{(index . "Template").Name}}`,
		`{{with $}}{{index . "Template"}}{{end}}`, `{{with .Values.unset}}{{else}}{{get . "Template"}}{{end}}`,
		`{{$c := .}}{{get $c "Template"}}`, `{{.AsMap | toJson | sha1sum}}`, `{{.PathValue "Template.Name"}}`,
		`{{with .Subcharts.sub}}{{get . "Template"}}{{end}}`, `{{tpl "{{.Values.n}}" .}}`, `{{tpl .Values.file $}}`,
		`{{$_ := set .Values "n" (add1 .Values.n)}}`, `{{$_ := unset .Values.t "a"}}`, `{{tpl .Values.change .}}`,
		`{{$_ := mergeOverwrite .Values.t (dict "a" .Values.n)}}`, `{{required "why" .Values.unset}}`,
		`{{fail "no"}}`, `{{lookup "v1" "Pod" "" ""}}`,
	}
	calls := []string{`{{include "d%d" .}}`, `{{template "d%d" $}}`, `{{include "d%d" (dict "c" .).c}}`}
	const values = `{"n": 0, t: {a: 1}, file: "{{.Template.Name}}", change: '{{$_ := set .Values "n" 7}}'}`
	const defined = 5
	random := rand.New(rand.NewPCG(1, 1))
	body := func(callable int) (text string) {
		for range 1 + random.IntN(3) {
			if callable == defined || callable > 0 && random.IntN(2) == 0 {
				text += fmt.Sprintf(calls[random.IntN(5)%len(calls)], random.IntN(callable))
			} else {
				text += actions[random.IntN(1+random.IntN(len(actions)))]
			}
		}
		return text
	}
	for range 400 {
		archive := "-- templates/_h.tpl --\n"
		for i := range defined {
			archive += fmt.Sprintf("{{define \"d%d\"}}%s{{end}}\n", i, body(i))
		}
		for name, dir := range map[string]string{"app": "", "sub": "charts/sub/"} {
			archive += "-- " + dir + "Chart.yaml --\n{name: " + name + "}\n-- " + dir + "values.yaml --\n" + values + "\n"
		}
		for _, name := range []string{"templates/a", "templates/b", "templates/c", "charts/sub/templates/a"} {
			archive += "-- " + name + " --\n" + body(defined) + "\n"
		}
		r, top := loadText(archive)
		context, err := r.values(top)
		if err != nil {
			t.Fatal(err)
		}
		r.activate(top)
		got, ok := r.executeParsed(top, context)
		gotNotes := r.Assumed
		r.Assumed = nil
		want, err := r.executeInEngine(top, context)
		if diff := cmp.Diff(want, got) + cmp.Diff(r.Assumed, gotNotes); !ok || err != nil || diff != "" {
			t.Fatalf("%s: taken is %v, %v (-engine +shortcut):\n%s", archive, ok, err, diff)
		}
	}
}

// A child keeps parsed templates and values, which must carry nothing from one render into the next.
func TestRendersOfOneChildStayApart(t *testing.T) {
	changing := `{{$d := fromYaml "own: b"}}{{$p := dict "own" "c" | toYaml | fromYaml}}` +
		`{{range list $d $p .Values.names}}{{$_ := set . "own" (print .own "x")}}{{end}}` +
		role(`{{.Values.names.own}}{{$d.own}}{{$p.own}}-{{include "suffix" .}}`)
	var got []string
	for _, suffix := range []string{"one", "two", "one"} {
		got = append(got, summary(readArchive(t, appChart+"-- app/values.yaml --\nnames: {own: a}\n"+
			"-- app/templates/_h.tpl --\n{{define \"suffix\"}}"+suffix+"{{end}}\n-- app/templates/r.yaml --\n"+changing))...)
	}
	for i, line := range got {
		got[i] = strings.Fields(line)[1]
	}
	equal(t, got, "axbxcx-one", "axbxcx-two", "axbxcx-one")
}

func TestALargeChartIsWholeWhateverAChildHasOfIt(t *testing.T) {
	padding := "-- app/templates/_pad.tpl --\n{{define \"pad\"}}" + strings.Repeat("x", largeChart) + "{{end}}\n"
	for i, name := range []string{"one", "two", "one", "two"} {
		if i == 3 {
			sandbox.Shutdown()
		}
		archive := appChart + padding + "-- app/templates/empty.yaml --\n-- app/templates/r.yaml --\n" +
			role(name+`-{{include "pad" . | len}}`)
		equal(t, summary(readArchive(t, archive)), fmt.Sprintf("app: %s-%d app/templates/r.yaml:2", name, largeChart))
	}
}
