package permission

import (
	"strings"
	"testing"
)

// parse reads what String writes.
func parse(text string) Permission {
	verb, target, _ := strings.Cut(text, " ")
	if strings.HasPrefix(target, "/") {
		return Permission{Verb: verb, URL: target, NonResource: true}
	}
	target, name, named := strings.Cut(target, " named ")
	r, _ := Parse(target)
	return Permission{Verb: verb, Group: r.Group, Resource: r.Resource, Name: name, Named: named}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		held, asked string
		want        bool
	}{
		{"* pods", "get pods", true},
		{"get pods", "* pods", false},
		{"get pods", "get pods/log", false},
		{"get pods/*", "get pods/log", false},
		{"get *", "get pods/log", true},
		{"get *", "get jobs.batch", false},
		{"get jobs.*", "get jobs.batch", true},
		{"get *.apps/scale", "get deployments.apps/scale", true},
		{"get *.apps/scale", "get deployments.apps", false},
		{"get secrets", "get secrets named tls", true},
		{"get secrets named tls", "get secrets", false},
		{"get secrets named *", "get secrets named tls", false},
		{"get /logs/*", "get /logs/a/b", true},
		{"get /logs/*", "get /log", false},
		{"* *.*", "get /metrics", false},
	} {
		held, asked := parse(c.held), parse(c.asked)
		if held.String() != c.held {
			t.Errorf("%q is spelled %q", c.held, held)
		}
		if got := held.Covers(asked); got != c.want {
			t.Errorf("%s covers %s: %v", held, asked, got)
		}
	}
}

func TestCoversByLeavesVerbsExact(t *testing.T) {
	held := parse("get Secrets.A named TLS")
	if !held.CoversBy(parse("get secrets.a named tls"), strings.EqualFold) || held.CoversBy(parse("GET secrets.a named tls"), strings.EqualFold) {
		t.Error("the test of names must reach groups, resources and names, and nothing else")
	}
}
