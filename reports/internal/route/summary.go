package route

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// maxRows keeps a summary to one screen.
const maxRows = 12

const cutColumn = "cut by"

// SummaryTitle is the heading of a Summary in any output.
const SummaryTitle = "What each subject reaches"

// Summary is the subjects of a release, the worst first.
type Summary []Reach

// Text lays the summary out for a terminal, with each line after indent.
func (s Summary) Text(indent string, width int) string {
	t, rest := s.Table()
	t.Width = width - len(indent)
	cuts := t.Footnotes(cutColumn, indent, width)
	var rows, out strings.Builder
	_ = t.Write(&rows, table.Text) // a Builder takes everything
	for row := range strings.Lines(rows.String()) {
		out.WriteString(indent + row)
	}
	out.WriteString(cuts)
	if rest != "" {
		out.WriteString(table.Wrap(indent, indent, strings.Fields(table.Terminal(rest)), width))
	}
	return out.String()
}

// Markdown lays the summary out without a heading.
func (s Summary) Markdown() string {
	t, rest := s.Table()
	var blocks []string
	if len(t.Rows) > 0 {
		var rows strings.Builder
		_ = t.Write(&rows, table.Markdown) // a Builder takes everything
		blocks = append(blocks, rows.String())
	}
	if rest != "" {
		blocks = append(blocks, table.MarkdownText(rest)+"\n")
	}
	return strings.Join(blocks, "\n")
}

// Table has a row for each of the worst subjects that may reach something, and no empty column. rest counts the others.
func (s Summary) Table() (t *table.Table, rest string) {
	listed := list.Filter(s, Reach.matters)
	harmless := len(s) - len(listed)
	var notes []string
	if more := len(listed) - maxRows; more > 1 {
		listed = listed[:maxRows]
		notes = append(notes, "Not listed: "+plural.Count(more, "more subject")+" that may reach one of these ends.")
	}
	switch {
	case len(listed) == 0:
		notes = append(notes, "No subject has a path to cluster-admin, all Secrets or a node.")
	case harmless > 0:
		notes = append(notes, "No path was found for "+plural.Count(harmless, "other subject")+".")
	}
	t = &table.Table{Rows: make([][]any, len(listed))}
	addColumn := func(title string, cell func(Reach) string) {
		if cells := list.Map(listed, cell); cmp.Or(cells...) != "" {
			t.Columns = append(t.Columns, title)
			for i, text := range cells {
				t.Rows[i] = append(t.Rows[i], text)
			}
		}
	}
	addColumn("subject", Reach.ShortTitle)
	addColumn("reaches", Reach.Outcome)
	addColumn("exposure", func(r Reach) string { return r.Exposure })
	addColumn("since", func(r Reach) string { return r.Since })
	addColumn(cutColumn, func(r Reach) string { return r.CutBy })
	return t, strings.Join(notes, " ")
}

func (r Reach) matters() bool { return r.Reaches != "" || r.UnknownRole != "" }

// ShortTitle leaves out the kind that nearly all subjects have.
func (r Reach) ShortTitle() string { return strings.TrimPrefix(r.Title(), "ServiceAccount ") }

// Outcome names the worst end, its distance and any doubt. It is for a subject that may reach something.
func (r Reach) Outcome() string {
	text := outcome(r.Reaches, r.Hops)
	switch {
	case r.Reaches == "":
		return "unknown, through " + r.UnknownRole
	case r.Unlikely:
		text += " (unlikely)"
	case r.Uncertain:
		text += " (uncertain)"
	}
	if r.Unreferenced {
		text += " (unreferenced)"
	}
	return text
}

// Summary leaves out the paths.
func (r *Report) Summary() Summary {
	return list.Map(r.Subjects, func(e Entry) Reach { return e.Reach })
}

// told returns the subjects that get a section: all that were asked for, or else those that may reach something.
func (r *Report) told() []Entry {
	return slices.DeleteFunc(slices.Clone(r.Subjects), func(e Entry) bool { return r.isWhole && !e.matters() })
}
