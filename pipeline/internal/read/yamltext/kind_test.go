package yamltext

import (
	"strings"
	"testing"
)

func TestKinds(t *testing.T) {
	for text, want := range map[string]string{
		"kind: Job":                                 "top Job",
		"a: b\n'kind' : \"S3Bucket\" # c":           "top S3Bucket",
		"kind: &k !!str >-\n  Job":                  "top Job",
		"kind: # Pod\n  # Role\n  Job":              "top Job",
		"? kind\n: Job":                             "top Job",
		"kind: List\nitems:\n- {kind: Job}\n":       "top List Job",
		`a: "{\"kind\":\"Job\"}"`:                   "Job",
		"kind: *k\nkind: {{ .Kind }}\n":             "",
		"kinds: Job\n# a kind of Job\nkind":         "",
		"kind:" + strings.Repeat(" ", 5000) + "Job": "top Job",
		"kind: &k":    "",
		"kind: # Job": "",
	} {
		var found []string
		for start, kind := range Kinds([]byte(text)) {
			if isTopKey([]byte(text), start) {
				found = append(found, "top")
			}
			found = append(found, string(kind))
		}
		if got := strings.Join(found, " "); got != want {
			t.Errorf("%q has the kinds %q, want %q", text, got, want)
		}
	}
}
