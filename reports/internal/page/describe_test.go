package page

import (
	"testing"

	"github.com/rbacledger/rbacledger/schema/record"
)

func TestDescriptionsComeFromConfigThenCommentThenMarkers(t *testing.T) {
	ruleOn := func(group, resource, verb, comment string) rule {
		return rule{RoleID: "m", Role: "manager", Groups: []string{group}, Resources: []string{resource},
			Verbs: []string{verb}, Comment: comment}
	}
	p := &page{
		contents: &contents{
			rules: map[string][]rule{"m": {ruleOn("batch", "jobs", "get", ""), ruleOn("example.test", "jobs", "get", "")}},
			markers: []rule{
				ruleOn("", "nodes", "get", "first marker"), ruleOn("", "nodes", "get", "second marker"),
				ruleOn("", "nodes", "get", "first marker"), ruleOn("", "nodes", "delete", "another verb"),
			},
		},
		options: Options{Descriptions: []record.Description{
			{Resource: "pods", Text: "every role"},
			{Role: "manager", Resource: "pods", Text: "this role"},
			{Role: "agent", Resource: "secrets", Text: "another role"},
			{Resource: "deployments", Text: "one group"},
			{Resource: "jobs", Text: "ambiguous"},
			{Resource: "jobs.batch", Text: "named group"},
		}},
	}
	for _, c := range []struct{ group, resource, comment, want string }{
		{"", "pods", "comment", "this role"},
		{"", "secrets", "", ""},
		{"apps", "deployments", "", "one group"},
		{"batch", "jobs", "", "named group"},
		{"example.test", "jobs", "", ""},
		{"", "nodes", "comment", "comment"},
		{"", "nodes", "", "first marker; second marker"},
	} {
		if got := p.describeResource(ruleOn(c.group, c.resource, "get", c.comment), c.resource); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
