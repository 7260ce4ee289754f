package helm

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestWhatFeedsAGap(t *testing.T) {
	const chart = `-- app/Chart.yaml --
{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, version: 2.x, repository: "https://charts.example"}]}
-- app/Chart.lock --
{generated: monday, dependencies: [{name: db, version: 2.1.0}]}
-- app/values.yaml --
image: {tag: old}
rbac: {verbs: [get], more: '{{ include "late" . }}', unused: spare, a-b: indexed}
db: {replicas: few}
-- app/templates/_helpers.tpl --
{{ define "rules" }}{{ .Values.rbac.verbs }}{{ tpl $.Values.rbac.more . }}called{{ end }}
{{ define "late" }}indirect{{ end }}
{{ define "other" }}idle{{ end }}
-- app/templates/role.yaml --
kind: ClusterRole
rules: {{ include "rules" . }}{{ index $.Values.rbac "a-b" }}{{ .Values.absent.key }}
`
	contents := func(archive string) (dependency, template string) {
		gaps := readArchive(t, archive).Sources[0].Gaps
		if len(gaps) != 2 {
			t.Fatalf("gaps = %+v", gaps)
		}
		return gaps[0].Content, gaps[1].Content
	}
	dependency, template := contents(chart)
	for word, feeds := range map[string]string{
		"[get]": "template", "called": "template", "indirect": "template", "few": "dependency", "2.1.0": "dependency",
		"indexed": "template", "old": "", "spare": "", "idle": "", "monday": "", "1.0.0": "",
	} {
		d, r := contents(strings.Replace(chart, word, word[:len(word)-1]+"1"+word[len(word)-1:], 1))
		if (d != dependency) != (feeds == "dependency") || (r != template) != (feeds == "template") {
			t.Errorf("%q should feed %q; dependency changed: %t, template: %t", word, feeds, d != dependency, r != template)
		}
	}
}

func TestTemplatesFeedTheGapOfBrokenValues(t *testing.T) {
	content := func(name string) string {
		archive := appChart + "-- app/values.yaml --\n[\n-- app/templates/role.yaml --\n" + role(name)
		return readArchive(t, archive).Sources[0].Gaps[0].Content
	}
	if content("a") == content("b") {
		t.Error("the gap is the same although the chart changed")
	}
}

func TestValuesThatATextNames(t *testing.T) {
	for text, want := range map[string]string{
		`{{.Values.a.b_1 | x}}{{$.Values}} .Values. Values.c`:         `[["a" "b_1"] [] []]`,
		`{{index $root.Values.a "b.c"  "d" $e "f"}}`:                  `[["a" "b.c" "d"]]`,
		`{{reindex .Values "a"}}{{eq .Values.b "c"}}index.Values "d"`: `[[] ["b"] []]`,
		`{{get . "Values"}} "Values {{index .Values "a`:               `[[] []]`,
	} {
		if got := fmt.Sprintf("%q", valuePaths(text)); got != want {
			t.Errorf("%s names %s, want %s", text, got, want)
		}
	}
}

func TestTextsAreSearchedAsTheirRegularExpressionsSay(t *testing.T) {
	var (
		changes = regexp.MustCompile(`\b(set|unset|merge\w*|mustMerge\w*)\s+(\$?\.Values|[$.]\s)`)
		standIn = regexp.MustCompile("(?i)" + namespaceWord + "|" + requiredWord + "|" + libraryWord)
	)
	words := []string{" ", " ", "\n", ".", "$", "a", `"`, ".Values", "{{",
		"}}", "include ", "set ", "un", "merge", "mustMerge", "eq ", "semver", ".Chart.Version", "ZQreq", "zq", "libzq"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 50_000 {
		var text string
		for range random.IntN(10) {
			text += words[random.IntN(len(words))]
		}
		var standIns []int
		for _, match := range standIn.FindAllStringIndex(text, -1) {
			standIns = append(standIns, match[0])
		}
		got := fmt.Sprint(referencesIn(text).computedCall, mayChangeValues(text), mayCompareVersion(text),
			standInsIn(text))
		want := fmt.Sprint(computedCall.MatchString(text), changes.MatchString(text), comparesVersion.MatchString(text),
			standIns)
		if got != want {
			t.Fatalf("%q gives %s, want %s", text, got, want)
		}
	}
}
