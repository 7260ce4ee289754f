package helm

import (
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
