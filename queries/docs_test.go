package queries

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/schema"
)

var update = flag.Bool("update", false, "rewrite docs/reports.md")

const (
	docsPath   = "../docs/reports.md"
	docsMarker = "<!-- The rest is generated from queries/*.sql by `go test ./queries -update`. -->\n"
)

func TestDocsAreCurrent(t *testing.T) {
	db, err := schema.OpenScratch(t.Context())
	must(t, err)
	defer db.Close()
	page, err := os.ReadFile(docsPath)
	must(t, err)
	introduction, got, found := strings.Cut(string(page), docsMarker)
	if !found {
		t.Fatalf("%s lacks the line %s", docsPath, docsMarker)
	}
	if want := reference(t, db); *update {
		must(t, os.WriteFile(docsPath, []byte(introduction+docsMarker+want), 0o644))
	} else if got != want {
		t.Errorf("%s is stale; run `go test ./queries -update`", docsPath)
	}
}

func reference(t *testing.T, db *sql.DB) string {
	var index, entries strings.Builder
	for _, report := range all(t) {
		fmt.Fprintf(&index, "| [%s](#%[1]s) | %s |\n", report.Name, report.Summary)
		fmt.Fprintf(&entries, "\n### %s\n\n%s\n\n", report.Name, strings.TrimSpace(report.Summary+"\n\n"+report.Doc))
		for _, p := range report.Parameters {
			fmt.Fprintf(&entries, "- `--%s`: %s", p.Flag(), p.Help)
			if p.Required {
				entries.WriteString(" (required)")
			} else if p.Needs != "" {
				fmt.Fprintf(&entries, " (needs `--%s`)", p.Needs)
			}
			entries.WriteString("\n")
		}
		if len(report.Parameters) > 0 {
			entries.WriteString("\n")
		}
		fmt.Fprintf(&entries, "Columns: `%s`.\n", strings.Join(columnsOf(t, db, report), "`, `"))
	}
	return "\n## The reports\n\n| Report | Shows |\n|---|---|\n" + index.String() + entries.String()
}

func columnsOf(t *testing.T, db *sql.DB, report Report) []string {
	query, err := report.SQL(least(report))
	must(t, err)
	rows, err := db.QueryContext(t.Context(), query)
	must(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	must(t, err)
	must(t, rows.Err())
	if !slices.Equal(report.Sections, columns[:min(len(report.Sections), len(columns)-1)]) {
		t.Errorf("the sections of %s are not its leading columns", report.Name)
	}
	return columns
}
