package explain

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/reports/internal/table"
)

// kinds is the order in which they are told.
var kinds = []string{kindTag, kindInstall, kindPath, kindRole, kindAccount}

// manuals has the page whose tables say what the rules about a kind mean.
var manuals = map[string]string{
	kindTag:     "docs/releases.md",
	kindInstall: "docs/installs.md",
	kindPath:    "docs/what-ships.md",
	kindRole:    "docs/decisions.md",
	kindAccount: "docs/decisions.md",
}

// Write writes the decisions, topic by topic.
func (e *Explanation) Write(w io.Writer, format table.Format) error {
	slices.SortStableFunc(e.Decisions, func(a, b Decision) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), strings.Compare(a.About, b.About))
	})
	if format != table.Text {
		return e.table().Write(w, format)
	}
	var out strings.Builder
	for _, same := range list.GroupBy(e.Decisions, func(d Decision) Topic { return d.Topic }) {
		fmt.Fprintf(&out, "%s %s\n", same[0].Kind, table.Terminal(same[0].About))
		for _, d := range same {
			fmt.Fprintf(&out, "  %s\n    %s\n", table.Terminal(d.Decision), table.Terminal(d.reason()))
		}
		out.WriteString("\n")
	}
	if pages := list.Distinct(e.Decisions, func(d Decision) string { return manuals[d.Kind] }); len(pages) > 0 {
		fmt.Fprintf(&out, "The manual says what each rule means: %s\n", strings.Join(pages, ", "))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (e *Explanation) table() *table.Table {
	t := &table.Table{Columns: strings.Fields("component tag kind about decision rule evidence manual")}
	for _, d := range e.Decisions {
		tag := e.Release.Tag
		if d.Kind == kindTag {
			tag = d.About
		}
		t.Add(e.Release.Component, tag, d.Kind, d.About, d.Decision, table.OrNull(d.Rule), table.OrNull(d.Evidence),
			manuals[d.Kind])
	}
	return t
}

func (d Decision) reason() string {
	switch {
	case d.Rule == "":
		return d.Evidence
	case d.Evidence == "":
		return "by the rule " + d.Rule
	}
	return "by the rule " + d.Rule + ": " + d.Evidence
}
