package compare

import (
	"fmt"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// unread is a gap that the other release does not have with the same content. Only such a gap can explain a difference.
type unread struct {
	rbac.Gap
	index  GapIndex
	source *rbac.Source
	// sameFile says that the other release has a gap in the same file.
	sameFile bool
}

func (s *side) findUnread() {
	theirs := s.other.gaps()
	for _, gap := range s.gaps() {
		sameContent := func(other unread) bool { return other.Content == gap.Content }
		if gap.Content != "" && slices.ContainsFunc(theirs, sameContent) {
			continue
		}
		gap.sameFile = slices.ContainsFunc(theirs, func(other unread) bool { return other.At.Path == gap.At.Path })
		s.unread = append(s.unread, gap)
	}
}

func (s *side) gaps() []unread {
	var gaps []unread
	for i := range s.Sources {
		if source := &s.Sources[i]; s.Counts(source.Class) {
			for j, gap := range source.Gaps {
				gaps = append(gaps, unread{Gap: gap, index: GapIndex{i, j}, source: source})
			}
		}
	}
	return gaps
}

// newGaps includes an old gap whose content has changed, since nobody has seen what it holds now.
func (s *side) newGaps() []GapIndex {
	var indexes []GapIndex
	for _, gap := range s.unread {
		if gap.Content != "" || !gap.sameFile {
			indexes = append(indexes, gap.index)
		}
	}
	return indexes
}

// doubtAbsence says why something that source states on this side may be on the other too, unseen.
func (s *side) doubtAbsence(source *rbac.Source, at rbac.Location) string {
	var best *unread
	for i, gap := range s.other.unread {
		sameChannel := gap.source.Channel == source.Channel
		if gap.At.Path == at.Path || sameChannel && gap.source.Name == source.Name {
			best = &s.other.unread[i]
			break
		}
		// An unread bundle can hide only copies. A file that is unread in both releases is not taken to have received
		// anything from another channel.
		if best == nil && (source.Generated || !gap.source.Generated) && (sameChannel || !gap.sameFile) {
			best = &s.other.unread[i]
		}
	}
	if best == nil && s.CountsExamples != s.other.CountsExamples && len(s.unread) > 0 {
		return s.describe(s.unread[0].Gap)
	}
	if best == nil {
		return ""
	}
	return s.other.describe(best.Gap)
}

// doubtPartial says why a declaration of this side may have more than was read.
func (s *side) doubtPartial(source *rbac.Source, at rbac.Location) string {
	i := slices.IndexFunc(s.unread, func(gap unread) bool { return gap.source == source || gap.At.Path == at.Path })
	switch {
	case i >= 0:
		return s.describe(s.unread[i].Gap)
	case len(source.Gaps) > 0 && s.other.hasGapsIn(source):
		return "" // the unread part is the same in both releases
	}
	return s.describe(rbac.Gap{At: at, Reason: "the role may have rules that could not be read"})
}

func (s *side) hasGapsIn(source *rbac.Source) bool {
	return slices.ContainsFunc(s.Sources, func(own rbac.Source) bool {
		return own.Channel == source.Channel && own.Name == source.Name && len(own.Gaps) > 0
	})
}

func (s *side) describe(gap rbac.Gap) string {
	when := "earlier"
	if s.later {
		when = "later"
	}
	return fmt.Sprintf("%s was not fully read in the %s release: %s", gap.At.Path, when, gap.Reason)
}
