package reports

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/table"
)

// Gated is what a diff brings to a gate: its new findings that nobody accepted, and its new gaps.
type Gated struct {
	findings []diff.Finding
	gaps     []diff.Gap
}

// Gated returns what Judge counts, at any severity.
func (d Diff) Gated(ctx context.Context, db *sql.DB) (*Gated, error) {
	model, err := d.load(ctx, db)
	if err != nil {
		return nil, err
	}
	limit, _ := diff.Limit(d.Installs.All()).For(model.To)
	limit.Apply(model)
	return &Gated{model.Unaccepted(0), model.Gaps}, nil
}

// WriteHidden lists what g has and edited lacks or rates lower, where both are of one change and edited is under the
// config as that change leaves it. It writes Markdown or else text, and nothing if nothing is hidden.
func (g *Gated) WriteHidden(w io.Writer, edited *Gated, format Format) error {
	const title = "Hidden by the change to the config"
	heading, prefix, escape := title+"\n", "  ", table.Terminal
	if format == FormatMarkdown {
		heading, prefix, escape = "## "+title+"\n\n", "- ", table.MarkdownText
	}
	var text strings.Builder
	add := func(line string, at diff.Place) {
		if at.Path != "" {
			line += " (" + ledger.Place(at.Path, at.Line) + ")"
		}
		text.WriteString(prefix + escape(line) + "\n")
	}
	for _, f := range g.findings {
		if !slices.ContainsFunc(edited.findings, func(other diff.Finding) bool { return other.Repeats(f) }) {
			add(fmt.Sprintf("%s: %s [%s]", f.Severity, f.Message, f.Rule), f.Place)
		}
	}
	for _, gap := range g.gaps {
		if !slices.ContainsFunc(edited.gaps, gap.Repeats) {
			add("gap: "+gap.Reason, gap.Place)
		}
	}
	if text.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(w, "\n"+heading+text.String())
	return err
}
