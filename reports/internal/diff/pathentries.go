package diff

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/reports/internal/route"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// CountPaths words how many subjects have a new path, in any of several diffs. It is empty for none.
func CountPaths(ofEachDiff ...[]Path) string {
	var likely, unlikely int
	for _, paths := range ofEachDiff {
		for _, own := range list.GroupBy(paths, Path.Key) {
			if own[0].Unlikely {
				unlikely++
			} else {
				likely++
			}
		}
	}
	switch {
	case likely > 0:
		return plural.Count(likely, "new path")
	case unlikely > 0:
		return plural.Count(unlikely, "unlikely new path")
	}
	return ""
}

// worstPath is the one that is told of a subject, with its other new ends in words.
type worstPath struct {
	Path
	others string
}

// PathEntries tells each subject's worst path, with subjects that take the same edges together. The unlikely paths that
// lead further share the last entry.
func PathEntries(paths []Path) []Entry {
	var worst []worstPath
	var unlikely []string
	for _, own := range list.GroupBy(paths, Path.Key) {
		own = list.MoveLast(own, func(p Path) bool { return p.Unreferenced })
		likely := list.Filter(own, func(p Path) bool { return !p.Unlikely })
		rank := 0
		if len(likely) > 0 {
			worst, rank = append(worst, worstOf(likely)), likely[0].Rank
		}
		if i := slices.IndexFunc(own, func(p Path) bool { return p.Unlikely && p.Rank > rank }); i >= 0 {
			unlikely = append(unlikely, own[i].Title()+" reaches "+own[i].Outcome())
		}
	}
	worst = list.MoveLast(worst, func(p worstPath) bool { return p.Unreferenced })
	shape := func(p worstPath) [3]string { return [3]string{shapeOf(p.Path.Path), p.others, p.InWords} }
	entries := list.Map(list.GroupBy(worst, shape), pathEntry)
	if len(unlikely) > 0 {
		assumes := paths[slices.IndexFunc(paths, func(p Path) bool { return p.Unlikely })].Assumes
		condition, _, _ := strings.Cut(assumes, "; ")
		head := labelled("Unlikely:", ledger.SomeOf(unlikely, maxListed), Place{})
		head.Notes = []string{"assumes that " + condition}
		entries = append(entries, Entry{Head: head})
	}
	return entries
}

// worstOf takes a subject's paths, the worst first.
func worstOf(own []Path) worstPath {
	var others []string
	for _, same := range list.GroupBy(own, func(p Path) string { return p.Reaches })[1:] {
		var notes []string
		if same[0].Uncertain != "" && own[0].Uncertain == "" {
			notes = append(notes, "uncertain")
		}
		if same[0].InWords != own[0].InWords {
			notes = append(notes, in("", same[0].Reach))
		}
		others = append(others, join(" ", same[0].News(), parenthesized(notes)))
	}
	// Another install may come to the same end by other edges.
	for _, p := range own[1:] {
		if p.Reaches == own[0].Reaches {
			others = append(others, p.Outcome()+" by another route ("+in("", p.Reach)+")")
		}
	}
	return worstPath{own[0], ledger.SomeOf(others, maxListed)}
}

// pathEntry has the route of the first subject, and the first grant of each other.
func pathEntry(same []worstPath) Entry {
	p := same[0]
	reaches := "reaches " + p.News()
	e := Entry{Lines: list.Map(p.Route, hopLine), Head: Line{Label: p.Kind, Code: p.Shown(), Text: reaches,
		Uncertain: p.Uncertain, Notes: []string{"exposure: " + p.Exposure + in("; ", p.Reach)},
		Sentence: Sentence{Text: p.Title() + " " + reaches}}}
	for _, l := range []Line{labelled("Assumes:", p.Assumes, Place{}), labelled("Also:", p.others, Place{})} {
		if l.Text != "" {
			e.Lines = append(e.Lines, l)
		}
	}
	for i, other := range same[1:] {
		if rest := len(same) - 1 - i; i == maxListed && rest > 1 {
			e.Lines = append(e.Lines, labelled("Likewise:", plural.Count(rest, "more subject"), Place{}))
			break
		}
		l := labelled("Likewise:", other.Title(), hopLine(other.Route[0]).At)
		l.Notes = []string{"exposure: " + other.Exposure}
		e.Lines = append(e.Lines, l)
	}
	return e
}

// hopLine points at the first grant, and notes the hop's other places.
func hopLine(hop route.Hop) Line {
	s := hop.Sentence()
	places := s.Places()
	if len(places) == 0 {
		return labelled("", s.Words(), Place{})
	}
	l := labelled("", s.Words(), Place(places[0]))
	l.Notes = list.Map(places[1:], func(at route.Place) string { return "also " + at.String() })
	return l
}

func labelled(label, text string, at Place) Line {
	return Line{Label: label, Text: text, At: at, Sentence: Sentence{join(" ", label, text), at}}
}
