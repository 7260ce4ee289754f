package solve

import (
	"cmp"
	"slices"
)

// maxWays is how many of the cheapest ways to satisfy a condition are kept.
const maxWays = 6

// requirement is what one value must be like.
type requirement struct {
	key string
	predicate
	want bool
	// met says that the default is like that.
	met bool
}

// way is requirements that together satisfy a condition. It is assumed if it also needs something that is unknown.
type way struct {
	requirements []requirement
	assumed      bool
}

// ways are alternatives, the cheapest first.
type ways []way

var (
	always  = ways{{}}
	assumed = ways{{assumed: true}}
)

func certainly(holds bool) ways {
	if holds {
		return always
	}
	return nil
}

func (c *Chart) require(path []string, p predicate, want bool) ways {
	if last := len(path) - 1; last > 0 && path[last] == anyItem {
		switch {
		case p.relation == equals && want:
			path, p.relation = path[:last], hasItem
		case p.relation == equals:
			return always
		case p == truthy && want:
			path = path[:last]
		}
	}
	met := p.holds(c.defaultOf(path)) == want
	return ways{{requirements: []requirement{{keyOf(path), p, want, met}}}}
}

func either(a, b ways) ways { return cheapest(slices.Concat(a, b)) }

func (c *Chart) both(a, b ways) ways {
	var all ways
	for _, x := range a {
		for _, y := range b {
			if joined, possible := c.join(x, y); possible {
				all = append(all, joined)
			}
		}
	}
	return cheapest(all)
}

func (c *Chart) join(a, b way) (joined way, possible bool) {
	joined = way{slices.Clone(a.requirements), a.assumed || b.assumed}
	for _, r := range b.requirements {
		if slices.Contains(joined.requirements, r) {
			continue
		}
		joined.requirements = append(joined.requirements, r)
		if !slices.ContainsFunc(a.requirements, func(other requirement) bool { return other.key == r.key }) {
			continue
		}
		if _, found := c.valueFor(r.key, joined); !found {
			return way{}, false
		}
	}
	return joined, true
}

func cheapest(all ways) ways {
	slices.SortStableFunc(all, func(a, b way) int {
		return cmp.Or(a.cost()-b.cost(), len(a.requirements)-len(b.requirements))
	})
	var kept ways
	for _, w := range all {
		if len(kept) < maxWays && !slices.ContainsFunc(kept, w.needsAllOf) {
			kept = append(kept, w)
		}
	}
	return kept
}

// cost puts an assumption between two numbers of changes.
func (w way) cost() int {
	cost := 0
	if w.assumed {
		cost++
	}
	for _, r := range w.requirements {
		if !r.met {
			cost += 2
		}
	}
	return cost
}

func (w way) needsAllOf(other way) bool {
	lacks := func(r requirement) bool { return !slices.Contains(w.requirements, r) }
	return (w.assumed || !other.assumed) && !slices.ContainsFunc(other.requirements, lacks)
}
