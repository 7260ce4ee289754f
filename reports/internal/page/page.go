// Package page writes the permissions of one release as a Markdown page.
//
// Package verifydoc reads these pages back, so column titles, field names and the kinds in headings are part of the
// format.
package page

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/plural"
	"github.com/rbacledger/rbacledger/schema/record"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// The styles of a page.
const (
	StyleRoles   = "roles"
	StyleTable   = "table"
	StylePurpose = "purpose"
)

// Options choose a page. Only Component is required, and only StylePurpose uses Profile.
type Options struct {
	Component, Tag string
	Style          string
	Role, Profile  string
	Descriptions   []record.Description
	// Narrowed says that the database holds only some of the release's installs.
	Narrowed bool
}

// page is a release and the text written about it so far.
type page struct {
	*contents
	options Options
	out     strings.Builder
}

// Write writes nothing unless it can write the whole page.
func Write(ctx context.Context, db *sql.DB, w io.Writer, options Options) error {
	p := &page{options: options}
	var body func()
	switch options.Style {
	case StyleRoles:
		body = p.writeRoles
	case StyleTable:
		body = p.writeTables
	case StylePurpose:
		body = p.writePurposes
	default:
		return suggest.Unknown("style", options.Style, []string{StyleRoles, StyleTable, StylePurpose})
	}
	var err error
	p.contents, err = load(ctx, db, options)
	if err != nil {
		return err
	}
	p.writeHead()
	body()
	_, err = io.WriteString(w, strings.TrimSuffix(p.out.String(), "\n"))
	return err
}

func (p *page) writeHead() {
	r := p.release
	p.block("# Kubernetes permissions of %s %s", table.MarkdownCell(r.Component), table.MarkdownCell(r.Tag))
	facts := []string{"Release: " + code(r.Tag)}
	if day := ledger.Day(r.ReleasedAt); day != "" {
		facts[0] += ", " + day
	}
	if r.Commit != "" {
		commit := table.MarkdownLink(code(ledger.ShortSHA(r.Commit)), r.CommitURL())
		facts = append(facts, "Commit: "+commit)
	}
	if p.options.Profile != "" {
		facts = append(facts, "Helm profile: "+code(p.options.Profile))
	}
	if p.options.Narrowed {
		facts = append(facts, "Only the installs: "+strings.Join(list.Map(p.installs, code), ", "))
	}
	if p.options.Role != "" {
		facts = append(facts, "Only the role: "+code(p.options.Role))
	} else {
		facts = append(facts, "Covers: every role")
	}
	p.list(facts)
	if len(p.gaps) > 0 {
		p.block("> This page may be incomplete. The section \"Not read\" lists %s that may hold more.",
			plural.Count(len(p.gaps), "place"))
	}
	switch {
	case p.grantsNothing() && len(p.gaps) > 0:
		p.block("No permissions were found in what could be read.")
	case p.grantsNothing() && p.options.Style == StylePurpose:
		p.block("No permissions are granted.")
	case p.grantsNothing():
		// A binding to a built-in role may still grant some.
		p.block("No permissions are defined.")
	}
}

func (p *page) writeGaps() {
	if len(p.gaps) == 0 {
		return
	}
	p.block("## Not read")
	var rows [][]string
	for _, g := range p.gaps {
		rows = append(rows, []string{p.source(g.Place, codeCell), table.MarkdownCell(g.Reason)})
	}
	p.table([]string{"File", "Reason"}, rows)
}

// block writes a heading or a paragraph.
func (p *page) block(format string, args ...any) {
	fmt.Fprintf(&p.out, format+"\n\n", args...)
}

func (p *page) list(items []string) {
	if len(items) > 0 {
		p.block("- %s", strings.Join(items, "\n- "))
	}
}

// table takes cells that are already escaped, and writes nothing without rows.
func (p *page) table(titles []string, rows [][]string) {
	if len(rows) > 0 {
		p.out.WriteString(table.MarkdownTable(titles, nil, rows) + "\n")
	}
}

// source formats a place of this release with span, and links it if the forge is known.
func (p *page) source(at diff.Place, span func(string) string) string {
	return table.MarkdownLink(span(ledger.Place(at.Path, at.Line)), p.release.FileURL(at.Path, at.Line))
}
