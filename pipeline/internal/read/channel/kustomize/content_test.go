package kustomize

import (
	"strings"
	"testing"
)

func TestWhatFeedsAGap(t *testing.T) {
	const base = `-- base/kustomization.yaml --
resources: [role.yaml]
-- base/role.yaml --
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: mill, labels: {version: label}}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
-- top/values.yaml --
a: value
-- top/kustomization.yaml --
images: [{name: mill, newTag: tag}]
namespace: space
`
	const remote = "resources: [../base, 'https://git.example/x']\n"
	const patch = "patches: [{patch: '{apiVersion: v1, kind: KIND, metadata: {name: x}, subjects: [{name: who}]}'}]\n"
	for _, c := range []struct{ rest, feeds, others string }{
		{remote, "space", "pods tag label"},
		{remote + strings.Replace(patch, "KIND", "RoleBinding", 1), "who", "pods"},
		{remote + strings.Replace(patch, "KIND", "Service", 1), "", "who"},
		{"resources: [../base]\ncomponents: ['https://git.example/x']\n", "pods space", "tag label"},
		{"resources: [../base]\npatches: [{path: absent.yaml}]\n", "pods", "tag label"},
		{"resources: [../base\n", "pods", "value"},
		{"helmCharts: [{name: x, repo: 'https://charts.example', valuesFile: values.yaml}]\n", "value", "pods tag"},
	} {
		content := func(changed string) string {
			archive := strings.NewReplacer(" "+changed+"\n", " new\n", changed+"]", "new]", changed+"}", "new}").
				Replace(base + c.rest)
			return sourceNamed(t, readArchive(t, archive), "top").Gaps[0].Content
		}
		before := content("nothing")
		for word := range strings.FieldsSeq(c.feeds + " " + c.others) {
			if changed := content(word) != before; changed != strings.Contains(c.feeds, word) {
				t.Errorf("with %sa change to %q changes the gap: %t", c.rest, word, changed)
			}
		}
	}
}
