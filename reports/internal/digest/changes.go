package digest

import "github.com/rbacledger/rbacledger/reports/internal/diff"

// changes lists what an event's diff holds, with the losses last.
func (e *Event) changes() []line {
	outline := e.Diff.Outline()
	lines := e.sentences(append(outline.Roles, outline.Bindings...))
	// Otherwise what the subjects hold only repeats those.
	if len(lines) == 0 {
		return e.sentences(outline.Subjects)
	}
	return lines
}

func (e *Event) sentences(entries []diff.Entry) []line {
	var gains, losses []line
	for _, entry := range entries {
		for _, change := range append([]diff.Line{entry.Head}, entry.Lines...) {
			if change.Sentence.Text == "" {
				continue
			}
			l := line{text: change.Sentence.Text, location: e.at(change.Sentence.At, change.Change == diff.Removed)}
			if change.Uncertain != "" {
				l.text += ", uncertain: " + change.Uncertain
			}
			if change.Change == diff.Removed {
				losses = append(losses, l)
			} else {
				gains = append(gains, l)
			}
		}
	}
	return append(gains, losses...)
}
