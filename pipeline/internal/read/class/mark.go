package class

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
)

// mark is a name in a path that gives it a class by a rule, or is that of a version. It is the same in every release.
type mark struct {
	segment
	class      rbac.Class
	rule       string
	version    release.Version
	hasVersion bool
}

// knownMarks spares the rules the paths that the release before had.
var knownMarks, _ = lru.New[string, []mark](8192) // fails only for a size below 1

// marksOf returns a list that is shared, and must not be changed.
func marksOf(name string) []mark {
	marks, known := knownMarks.Peek(name)
	if known {
		return marks
	}
	for s := range segments(name) {
		m := mark{segment: s}
		for _, rule := range segmentRules {
			if m.class = rule.classify(s); m.class != "" {
				m.rule = rule.name
				break
			}
		}
		if m.version, m.hasVersion = s.version(); m.hasVersion || m.class != "" {
			marks = append(marks, m)
		}
	}
	knownMarks.Add(name, marks)
	return marks
}
