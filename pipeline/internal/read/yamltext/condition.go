package yamltext

import (
	"regexp"
	"slices"
)

var (
	startAction = regexp.MustCompile(`^(?:\{\{|\{%)-?\s*(?:if|with|range|for)\b`)
	endAction   = regexp.MustCompile(`^(?:\{\{|\{%)-?\s*end(?:if|for|with)?\b`)
)

// block is the lines between a condition or a loop and its end. Its last is 0 while it is open, and stays so if the end
// is in a later document.
type block struct{ first, last int }

// MayLack reports whether the template can emit the line kept and leave out line.
func (m Masked) MayLack(line, kept int) bool {
	return slices.ContainsFunc(m.blocks, func(b block) bool { return b.holds(line) && !b.holds(kept) })
}

func (b block) holds(line int) bool { return b.first < line && (line <= b.last || b.last == 0) }

// track follows one action of the template.
func (m *Masked) track(action string, line int) {
	if startAction.MatchString(action) {
		m.blocks = append(m.blocks, block{first: line})
		m.open = append(m.open, len(m.blocks)-1)
	} else if endAction.MatchString(action) && len(m.open) > 0 {
		m.blocks[m.open[len(m.open)-1]].last = line
		m.open = m.open[:len(m.open)-1]
	}
}
