package rbac

import (
	"math/rand/v2"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
)

func randomRules(random *rand.Rand, most int) ([]Rule, []rbacv1.PolicyRule) {
	pick := func(items ...string) []string {
		return []string{items[random.IntN(len(items))], items[random.IntN(len(items))]}[:1+random.IntN(2)]
	}
	var ours []Rule
	var theirs []rbacv1.PolicyRule
	for range 1 + random.IntN(most) {
		rule := Rule{Verbs: pick("get", "list", "*")}
		if random.IntN(4) == 0 {
			rule.URLs = pick("/a", "/a/", "/a/b", "/a*", "/a/*", "/*/b", "*")
		} else {
			rule.Groups, rule.Resources = pick("", "apps", "*"), pick("pods", "pods/log", "pods/*", "*/log", "*/*", "*")
			rule.Names = pick("a", "b", "*", "")[:random.IntN(2)]
		}
		ours = append(ours, rule)
		theirs = append(theirs, rbacv1.PolicyRule{Verbs: rule.Verbs, APIGroups: rule.Groups, Resources: rule.Resources, ResourceNames: rule.Names, NonResourceURLs: rule.URLs})
	}
	return ours, theirs
}

func TestCoverageAgreesWithKubernetes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	outcomes := map[bool]int{}
	for range 10_000 {
		owner, theirOwner := randomRules(random, 6)
		wanted, theirWanted := randomRules(random, 1)
		covered, _ := validation.Covers(theirOwner, theirWanted)
		if beyond := Expand(wanted).Beyond(Expand(owner)); (beyond.Len() == 0) != covered {
			t.Fatalf("%+v covers %+v: Kubernetes says %t, but beyond it are %v", theirOwner, theirWanted, covered, beyond.Grants())
		}
		outcomes[covered]++
	}
	if min(outcomes[true], outcomes[false]) < 1500 {
		t.Errorf("one outcome is too rare to mean much: %v", outcomes)
	}
}

func TestSetLaws(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		first, _ := randomRules(random, 4)
		second, _ := randomRules(random, 4)
		a, b := Expand(first), Expand(second)
		union := Union(a, b)
		if !union.Equal(Expand(append(second, first...))) || union.Len() != a.Len()+b.Len()-a.Shared(b) || a.Without(b).Len() != a.Len()-a.Shared(b) {
			t.Fatalf("the union of %v and %v is %v", a.Grants(), b.Grants(), union.Grants())
		}
	}
}
