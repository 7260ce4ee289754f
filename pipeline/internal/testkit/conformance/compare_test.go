//go:build conformance

package conformance

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
	rbacv1 "k8s.io/api/rbac/v1"
)

// questionCount bounds the time: each question is a run of who-can, and is put to the authorizer for every identity.
const questionCount = 420

// identity is someone who makes requests. A Group stands for a user who has nothing but that group.
type identity struct {
	kind, namespace, name string
	// shipped marks an account that the release defines.
	shipped bool
}

func (i identity) subject() rbacv1.Subject {
	return rbacv1.Subject{Kind: i.kind, Namespace: i.namespace, Name: i.name}
}

func (i identity) user() string {
	switch i.kind {
	case rbacv1.ServiceAccountKind:
		return "system:serviceaccount:" + i.namespace + ":" + i.name
	case rbacv1.GroupKind:
		return "a member of " + i.name
	}
	return i.name
}

func (i identity) groups() []string {
	switch {
	case i.kind == rbacv1.ServiceAccountKind:
		return []string{"system:serviceaccounts", "system:serviceaccounts:" + i.namespace, "system:authenticated"}
	case i.kind == rbacv1.GroupKind:
		return []string{i.name}
	case i.name == "system:anonymous":
		return []string{"system:unauthenticated"}
	}
	return []string{"system:authenticated"}
}

// question is a request, whoever makes it.
type question struct{ verb, group, resource, url, namespace, name string }

func (q question) arguments() []string {
	if q.url != "" {
		return []string{"who-can", q.verb, q.url}
	}
	parent, sub, _ := strings.Cut(q.resource, "/")
	args := []string{"who-can", q.verb, strings.TrimSuffix(parent+"."+q.group+"/"+sub, "/")}
	if q.namespace != "" {
		args = append(args, "--namespace", q.namespace)
	}
	if q.name != "" {
		args = append(args, "--name", q.name)
	}
	return args
}

func (q question) isAboutOneNamespace() bool {
	parent, _, _ := strings.Cut(q.resource, "/")
	return q.group == "" && parent == "namespaces" && slices.Contains([]string{"get", "update", "patch", "delete"}, q.verb)
}

// asSent gives a request about a Namespace the attributes that the API server derives from its path.
func (q question) asSent() question {
	if q.isAboutOneNamespace() {
		q.name = q.namespace
	}
	return q
}

// verdict is what the authorizer says about one question.
type verdict struct {
	question
	// sent is the question as a client would send it.
	sent    question
	allowed []bool
}

// consult puts every question to the authorizer for every identity. A request that no client can make is judged as
// the one that a client would send: without the namespace. It also returns how many reviews were allowed.
func consult(t *testing.T, c cluster, identities []identity, questions []question) ([]verdict, int) {
	t.Helper()
	isImpossible := c.isImpossible(t)
	verdicts := make([]verdict, len(questions))
	var mutex sync.Mutex
	var allowed, onPaper int
	var example string
	var group errgroup.Group
	group.SetLimit(8)
	for i, q := range questions {
		sent, impossible := q, isImpossible(q)
		if impossible {
			sent.namespace = ""
		}
		verdicts[i] = verdict{q, sent, make([]bool, len(identities))}
		for j, who := range identities {
			group.Go(func() error {
				answer, err := c.review(t, who, sent)
				asAsked := answer
				if impossible && !answer && err == nil {
					asAsked, err = c.review(t, who, q)
				}
				mutex.Lock()
				defer mutex.Unlock()
				if verdicts[i].allowed[j] = answer; answer {
					allowed++
				} else if asAsked {
					onPaper++
					example = max(example, fmt.Sprintf(", such as %s: %s", who.user(), strings.Join(q.arguments()[1:], " ")))
				}
				return err
			})
		}
	}
	must(t, group.Wait())
	total := len(questions) * len(identities)
	t.Logf("%d reviews (%d questions, %d identities): %d allowed, %d denied", total, len(questions), len(identities), allowed, total-allowed)
	t.Logf("%d of the denied are allowed by the authorizer only in a form that no client can send%s", onPaper, example)
	return verdicts, allowed
}

// disagreements returns the requests that only the authorizer allows, and those that only who-can does.
func disagreements(t *testing.T, l ledger, identities []identity, verdicts []verdict) (missed, invented []string) {
	t.Helper()
	answers := make([][]holder, len(verdicts))
	var group errgroup.Group
	group.SetLimit(4)
	for i, v := range verdicts {
		group.Go(func() (err error) {
			answers[i], err = l.whoCan(v.question)
			return err
		})
	}
	must(t, group.Wait())
	for i, v := range verdicts {
		for j, who := range identities {
			row := slices.IndexFunc(answers[i], func(h holder) bool { return h.names(who) })
			request := who.user() + ": " + strings.Join(v.arguments(), " ")
			if v.allowed[j] && row < 0 {
				missed = append(missed, request)
			} else if !v.allowed[j] && row >= 0 {
				invented = append(invented, request+", through "+answers[i][row].Binding)
			}
		}
	}
	return missed, invented
}

func expectNone(t *testing.T, what string, requests []string) {
	t.Helper()
	if len(requests) > 0 {
		t.Errorf("%s %d requests:\n%s", what, len(requests), firstLines(requests))
	}
}

func firstLines(lines []string) string { return strings.Join(lines[:min(15, len(lines))], "\n") }
