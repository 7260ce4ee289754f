package digest

import "github.com/rbacledger/rbacledger/reports/internal/diff"

// changes lists what an event's diff holds, with the losses last.
func (e *Event) changes() []line {
	outline := e.Diff.Outline()
	lines := e.sentences(append(outline.Roles, outline.Bindings...))
	// The subjects' changes mostly repeat those of roles and bindings, so they are listed only when there are none.
	if len(lines) == 0 {
		lines = e.sentences(outline.Subjects)
	}
	return append(lines, e.sentences(append(outline.Installs, outline.Reclassified...))...)
}

func (e *Event) sentences(entries []diff.Entry) []line {
	var gains, losses []line
	for _, entry := range entries {
		for _, change := range append([]diff.Line{entry.Head}, entry.Lines...) {
			if change.Sentence.Text == "" {
				continue
			}
			removed := change.Change == diff.Removed
			l := line{text: change.Sentence.Text, location: e.locationOf(change.Sentence.At, removed)}
			if change.Uncertain != "" {
				l.text += ", uncertain: " + change.Uncertain
			}
			if removed {
				losses = append(losses, l)
			} else {
				gains = append(gains, l)
			}
		}
	}
	return append(gains, losses...)
}
