package digest

import (
	"io"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/table"
)

// Write writes the digest. Without news, text and Markdown are one line.
func (d *Digest) Write(w io.Writer, format table.Format) error {
	var text string
	switch format {
	case table.JSON:
		return table.WriteJSON(w, struct {
			*Digest
			Text string `json:"text"`
		}{d, d.text()})
	case table.Text:
		text = d.text()
	case table.Markdown:
		text = d.markdown()
	default:
		return d.table().Write(w, format)
	}
	_, err := io.WriteString(w, text)
	return err
}

func (d *Digest) text() string {
	var out strings.Builder
	out.WriteString(table.Terminal(d.Title) + "\n")
	for _, s := range d.sections() {
		out.WriteString("\n" + s.heading + "\n")
		for _, l := range s.lines {
			if where := l.where(); where != "" {
				l.text += " (" + where + ")"
			}
			out.WriteString("  " + l.indent() + table.Terminal(l.text) + "\n")
		}
	}
	return out.String()
}

func (d *Digest) markdown() string {
	var out strings.Builder
	out.WriteString("# " + table.MarkdownText(d.Title) + "\n")
	for _, s := range d.sections() {
		out.WriteString("\n## " + s.heading + "\n\n")
		for _, l := range s.lines {
			out.WriteString(l.indent() + "- " + table.MarkdownText(l.text))
			if where := table.MarkdownCell(l.where()); where != "" {
				out.WriteString(" (" + table.MarkdownLink(where, l.link) + ")")
			}
			out.WriteString("\n")
		}
	}
	return out.String()
}

func (d *Digest) table() *table.Table {
	t := &table.Table{Columns: []string{"section", "component", "tag", "severity", "text", "path", "line", "revision"}}
	for _, s := range d.sections() {
		for _, l := range s.lines {
			t.Add(s.heading, l.component, l.tag, l.severity, l.text, l.Path, table.OrNull(l.Line), l.revision)
		}
	}
	return t
}

func (l line) indent() string {
	if l.nested {
		return "  "
	}
	return ""
}

func (l location) where() string {
	place := ledger.Place(l.Path, l.Line)
	if l.revision == "" {
		return place
	}
	return strings.TrimSpace(place + " at " + ledger.ShortSHA(l.revision))
}
