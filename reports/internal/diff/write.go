package diff

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/table"
)

const (
	pipedWidth = 140 // for output that goes to no terminal
	// verbColumn is as far as verbs are padded, so that one long list does not push every resource to the right.
	verbColumn = 24
)

// Write writes the diff in one of the four formats.
func (d *Diff) Write(w io.Writer, format table.Format) error {
	var err error
	switch format {
	case table.Text:
		_, err = io.WriteString(w, d.text(cmp.Or(table.TerminalWidth(w), pipedWidth)))
	case table.Markdown:
		_, err = io.WriteString(w, d.Markdown(2))
	case table.JSON:
		err = table.WriteJSON(w, d)
	default:
		err = d.flat().Write(w, format)
	}
	return err
}

// Markdown returns the diff under a heading of that level, with its sections one level deeper.
func (d *Diff) Markdown(level int) string {
	heading := strings.Repeat("#", level)
	summary := d.Summary()
	summary = strings.ToUpper(summary[:1]) + summary[1:] + "."
	return fmt.Sprintf("%s %s\n\n%s\n%s", heading, table.MarkdownText(d.Title()), summary, d.MarkdownSections(level+1))
}

// MarkdownSections returns the sections alone, each after a blank line and under a heading of that level.
func (d *Diff) MarkdownSections(level int) string {
	var out strings.Builder
	for _, s := range d.outline() {
		fmt.Fprintf(&out, "\n%s %s\n\n", strings.Repeat("#", level), s.title)
		for _, e := range s.entries {
			out.WriteString("- " + d.markdownLine(e.head) + "\n")
			indent := "  "
			for _, l := range e.lines {
				if l.isCaption() {
					out.WriteString("  - " + d.markdownLine(l) + "\n")
					indent = "    "
				} else {
					out.WriteString(indent + "- " + d.markdownLine(l) + "\n")
				}
			}
		}
	}
	return out.String()
}

func (d *Diff) markdownLine(l line) string {
	label, code, text := table.MarkdownText(l.label), table.MarkdownCode(l.code), table.MarkdownText(l.text)
	if label != "" {
		label = "**" + label + "**"
	}
	at, release := table.MarkdownCode(ledger.Place(l.at.Path, l.at.Line)), d.To
	if l.change == Removed {
		release = *d.From
	}
	// A link's label is no code span, since a bracket in one would end the link in some parsers.
	if url := ledger.FileURL(release.WebURL, release.Commit, l.at.Path, l.at.Line); url != "" {
		at = "[" + table.MarkdownText(ledger.Place(l.at.Path, l.at.Line)) + "](" + url + ")"
	}
	aside := parenthesized(append([]string{at}, each(l.notes, table.MarkdownText)...))
	if l.label+code+text == "" {
		return at
	}
	if l.label == "" {
		return join(" ", table.MarkdownCode(sign(l.change)), text, code, aside)
	}
	return join(" ", table.MarkdownCode(sign(l.change)), label, code, text, aside)
}

func (d *Diff) text(width int) string {
	var out strings.Builder
	out.WriteString(table.Terminal(d.Title()+": "+d.Summary()) + "\n")
	for _, s := range d.outline() {
		out.WriteString("\n" + strings.ToUpper(s.title) + "\n")
		for i, e := range s.entries {
			if i > 0 && len(e.lines)+len(s.entries[i-1].lines) > 0 {
				out.WriteString("\n")
			}
			writeWrapped(&out, "  ", e.head.pieces(0), width)
			verbs := 0
			for _, l := range e.lines {
				if l.change != "" && len(l.text) <= verbColumn {
					verbs = max(verbs, len(l.text))
				}
			}
			for _, l := range e.lines {
				writeWrapped(&out, "    ", l.pieces(verbs), width)
			}
		}
	}
	return out.String()
}

// pieces returns the parts between which a line may break.
func (l line) pieces(verbWidth int) []string {
	words := func(text string) []string { return strings.Split(table.Terminal(text), " ") }
	at := table.Terminal(ledger.Place(l.at.Path, l.at.Line))
	aside := table.Terminal(parenthesized(l.notes))
	var pieces []string
	if l.label == "" && l.change != "" {
		pieces = append([]string{fmt.Sprintf("%s %-*s ", sign(l.change), verbWidth, table.Terminal(l.text))}, words(l.code)...)
	} else {
		head := join(" ", sign(l.change), l.label, l.code)
		if l.code != "" && l.text != "" {
			head += ":"
		}
		pieces = append([]string{table.Terminal(head)}, words(l.text)...)
	}
	if at != "" && l.label+l.code+l.text != "" {
		at = " " + at
	}
	return slices.DeleteFunc(append(pieces, at, aside), func(piece string) bool { return piece == "" })
}

// isCaption reports whether the line introduces those below it.
func (l line) isCaption() bool {
	return strings.HasSuffix(l.text, ":") && l.change == "" && l.label == ""
}

func writeWrapped(out *strings.Builder, indent string, pieces []string, width int) {
	current := indent
	for i, piece := range pieces {
		switch {
		case i == 0:
			current += piece
		case utf8.RuneCountInString(current+piece) < width:
			current += " " + piece
		default:
			out.WriteString(strings.TrimRight(current, " ") + "\n")
			current = indent + "      " + strings.TrimLeft(piece, " ")
		}
	}
	out.WriteString(strings.TrimRight(current, " ") + "\n")
}

func sign(change string) string {
	return map[string]string{Added: "+", Removed: "-", Renamed: "~"}[change]
}

func parenthesized(parts []string) string {
	if text := join("; ", parts...); text != "" {
		return "(" + text + ")"
	}
	return ""
}

// join leaves out what is empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
