package gocode

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// ownPlaceholder matches what newPlaceholder makes.
var ownPlaceholder = regexp.MustCompile(`\{\{[^{}]*\}\}`)

// choose picks one instance of each object. The content is that which its outermost caller builds, but the place is the
// innermost function that already yields the same. So a role takes the name that callers give its helper, and a caller
// that adds nothing changes nothing.
func choose(repo *repository, results []*fileResult) []*instance {
	type variant struct{ chain, shapeHash string }
	var all []*instance
	// called has the least deletion among the callers of a chain. One that may only delete speaks for no other.
	called := map[string]deletion{}
	used := map[string]bool{}
	variants := map[variant]*instance{}
	for _, r := range results {
		for _, chain := range r.used {
			used[chain] = true
		}
		for _, i := range repo.withoutDeleted(r) {
			all = append(all, i)
			if len(i.callChains) == 0 {
				continue
			}
			for _, chain := range i.callChains[1:] {
				if least, found := called[chain]; !found || i.deletion < least {
					called[chain] = i.deletion
				}
			}
			key := variant{i.callChains[0], i.shapeHash}
			if variants[key] == nil || variants[key].foreign && !i.foreign {
				variants[key] = i
			}
		}
	}
	isOutermost := func(i *instance) bool {
		if len(i.callChains) == 0 {
			return true
		}
		least, isCalled := called[i.callChains[0]]
		return !used[i.callChains[0]] && (!isCalled || least > i.deletion || i.exported)
	}
	outermost := map[*instance][]*instance{}
	for _, i := range all {
		if !isOutermost(i) {
			continue
		}
		innermost := i
		for _, chain := range i.callChains {
			if same := variants[variant{chain, i.shapeHash}]; same != nil {
				innermost = same
			}
		}
		// Rules that one caller drops are not reported on their own if another caller puts them in a role.
		if !innermost.passThrough && (!innermost.unattached || !used[innermost.callChains[0]]) {
			outermost[innermost] = append(outermost[innermost], i)
		}
	}
	var chosen []*instance
	for _, i := range all {
		if outermost[i] != nil {
			chosen = append(chosen, i.usedBy(outermost[i]))
		}
	}
	return chosen
}

// usedBy returns i, going as far as any of the instances that it stands for.
func (i *instance) usedBy(outermost []*instance) *instance {
	least, furthest := maybeDeleted, i.reach
	for _, outer := range outermost {
		least, furthest = min(least, outer.deletion), max(furthest, outer.reach)
	}
	if least != i.deletion || furthest != i.reach {
		i = new(*i) // it is shared between releases
		i.deletion, i.reach = least, furthest
	}
	return i
}

// withoutStrays drops what says nothing unless a binding names it: an account in code that cleans up, and a workload
// whose account is unknown.
func withoutStrays(instances []*instance) []*instance {
	type mention struct{ dir, account string }
	bound, boundIn := map[string]bool{}, map[mention]bool{}
	for _, i := range instances {
		for _, binding := range i.Bindings {
			for _, subject := range binding.Subjects {
				bound[subject.Name] = true
				boundIn[mention{path.Dir(i.path), subject.Name}] = true
			}
		}
	}
	return slices.DeleteFunc(instances, func(i *instance) bool {
		switch {
		case len(i.callChains) == 0:
		case i.isEmptyStub():
			return true
		case len(i.Accounts) > 0:
			cleansUp := i.deletion == maybeDeleted || cleanupName.MatchString(i.function())
			return cleansUp && !bound[i.Accounts[0].Name]
		case len(i.Workloads) > 0:
			account := i.Workloads[0].Account
			return isOnlyPlaceholder(account) && !boundIn[mention{path.Dir(i.path), account}]
		}
		return false
	})
}

func callChainsOf(o *origin) []string {
	callChains := make([]string, len(o.sites))
	chain := ""
	for i, s := range slices.Backward(o.sites) {
		chain = s.file.path + ":" + strconv.Itoa(int(s.node.End())) + " " + chain
		callChains[i] = chain
	}
	return callChains
}

func shapeHashOf(found rbac.Objects) string {
	found = found.Relocated(func(rbac.Location) rbac.Location { return rbac.Location{} })
	// Strings and lists always encode.
	content, _ := json.Marshal([]any{found.Roles, found.Bindings, found.Accounts, found.Workloads, len(found.Gaps)})
	return tree.HashOf(ownPlaceholder.ReplaceAllLiteral(content, []byte("{{}}"))).String()
}
