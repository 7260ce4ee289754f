package paths

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
)

// everyNamespace is where someone holds a role who can bind it in any namespace, and not cluster-wide.
const everyNamespace = "*"

// held is what one declaration gives in one place.
type held struct {
	// namespace is "" for the whole cluster.
	namespace string
	from      *roles.Declaration
	// matches has those of each need of all edges.
	matches [][]*risk.Match
	// binding is nil unless the release makes it.
	binding *access.Binding
	// inherited says that it is held as a member of a group.
	inherited bool
}

// use is a grant that meets a need.
type use struct {
	*risk.Match
	*held
}

// step is an edge that a holder can take in one place.
type step struct {
	*Edge
	// place is a namespace, or "" for all. name is that of the one object that it reaches, or "".
	place, name string
	// uses has, for each need, all that meet it.
	uses [][]use
	// price is what taking it adds to the cost of a route.
	price cost
}

// stepsOf returns what a holder can do with all that it holds.
func stepsOf(holdings []*held) []*step {
	var places []string
	byPlace := map[string][]*held{}
	for _, h := range holdings {
		place := h.namespace
		if place == everyNamespace {
			place = ""
		}
		if byPlace[place] == nil {
			places = append(places, place)
		}
		byPlace[place] = append(byPlace[place], h)
	}
	slices.Sort(places)
	var steps []*step
	for _, edge := range Edges() {
		for _, place := range places {
			switch {
			case edge.From != "":
			case place == "":
				steps = append(steps, edge.steps(place, byPlace[""], nil)...)
			case edge.Scope == "":
				steps = append(steps, edge.steps(place, byPlace[place], byPlace[""])...)
			}
		}
	}
	return steps
}

// steps takes what is held in a place, and what is held around it and can only complete something there.
func (e *Edge) steps(place string, here, around []*held) []*step {
	if !slices.ContainsFunc(here, e.concerns) {
		return nil
	}
	uses := make([][]use, len(e.Needs))
	names, all := []string{""}, slices.Concat(here, around)
	for n, need := range e.Needs {
		count := 0
		for _, h := range all {
			count += len(h.matches[e.first+n])
		}
		uses[n] = make([]use, 0, count)
		for _, h := range all {
			for _, m := range h.matches[e.first+n] {
				u := use{m, h}
				if !e.counts(need, u) {
					continue
				}
				uses[n] = append(uses[n], u)
				if u.Allowed.Named && need.Names == namesPick {
					names = append(names, u.Allowed.Name)
				}
			}
		}
		if len(uses[n]) == 0 {
			return nil
		}
	}
	slices.Sort(names)
	var steps []*step
	for _, name := range slices.Compact(names) {
		if picked := e.pick(uses, name); picked != nil {
			steps = append(steps, newStep(e, place, name, picked))
		}
	}
	return steps
}

func (e *Edge) concerns(h *held) bool {
	return slices.ContainsFunc(h.matches[e.first:e.first+len(e.Needs)], func(m []*risk.Match) bool { return len(m) > 0 })
}

func (e *Edge) counts(need Need, u use) bool {
	works := u.namespace == "" || e.Scope != scopeCluster && builtin.WorksInNamespace(u.Allowed)
	return works && (!u.Allowed.Named || need.Names == namesIgnore || need.Names == namesPick)
}

// pick keeps the uses that reach the object of a name, or for "" every object. It returns nil if a need is left unmet.
func (e *Edge) pick(uses [][]use, name string) [][]use {
	picked := slices.Clone(uses)
	for n, need := range e.Needs {
		isOther := func(u use) bool { return u.Allowed.Named && u.Allowed.Name != name }
		if need.Names == namesPick && slices.ContainsFunc(uses[n], isOther) {
			picked[n] = slices.DeleteFunc(slices.Clone(uses[n]), isOther)
		}
		if len(picked[n]) == 0 {
			return nil
		}
	}
	return picked
}

func newStep(e *Edge, place, name string, uses [][]use) *step {
	s := &step{Edge: e, place: place, name: name, uses: uses}
	if e.Assumes != "" {
		s.price += perAssumption
	}
	if !e.Outright {
		s.price += perHop
	}
	if slices.ContainsFunc(uses, func(uses []use) bool { return plainest(uses).Grant.Doubt != "" }) {
		s.price += perDoubt
	}
	if e.Unlikely {
		s.price += perUnlikely
	}
	return s
}

// plainest returns the use to tell: a certain one, of the holder's own, that creates if there is such.
func plainest(uses []use) use {
	return slices.MinFunc(uses, func(a, b use) int { return a.obscurity() - b.obscurity() })
}

func (u use) obscurity() (n int) {
	isPlain := u.Allowed.Verb == "create" || u.Allowed.Verb == "list" || u.Allowed.Verb == rbac.All
	if u.Allowed.Named && !strings.Contains(u.Allowed.Resource, "/") {
		// Creating by name works only through server-side apply, so editing tells it better.
		isPlain = u.Allowed.Verb != "create"
	}
	for _, against := range []bool{u.Grant.Doubt != "", u.inherited, u.Allowed.Named, !isPlain, u.Allowed.Group != ""} {
		n *= 2
		if against {
			n++
		}
	}
	return n
}
