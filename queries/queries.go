// Package queries holds the canned reports, one embedded .sql file each.
//
// A file starts with a header of comment lines: a summary, then any documentation, parameters and sections.
//
//	-- The roles that a release ships.
//	--
//	-- More about it, in Markdown.
//	--
//	-- :component (required)
//	-- :history (switch, needs component) look at every release
//	-- reads: history
//	-- sections: component, tag
//
// The query follows. A line that names a :parameter is left out when that parameter is not given, so filters
// reach the views as plain equality. A line may end in "-- if :name" or "-- unless :name" to the same effect or its
// opposite. A line "-- with :name" starts a second query, which replaces the first when that parameter is given.
package queries

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/rbacledger/rbacledger/schema/suggest"
)

//go:embed *.sql
var files embed.FS

// Report is one canned query.
type Report struct {
	Name       string
	Summary    string // one sentence
	Doc        string // Markdown
	Parameters []Parameter
	// Sections are the leading columns that a terminal shows as headings.
	Sections []string
	// Reads defaults to ReadsRelease for a report that takes a tag, and to ReadsLedger for any other.
	Reads Reads

	body string
}

// Reads is what a report's rows follow from, and so what it takes to narrow them to some installs.
type Reads string

// What a report can read.
const (
	// ReadsRelease is one release, and how it differs from the one before.
	ReadsRelease Reads = "release"
	// ReadsHistory is all releases of a component.
	ReadsHistory Reads = "history"
	// ReadsLedger is what the syncs recorded. It cannot be narrowed.
	ReadsLedger Reads = "ledger"
)

// Parameter is an argument that a report takes.
type Parameter struct {
	Name     string
	Help     string
	Switch   bool // it has no value of its own, and is on when given any
	Required bool
	Needs    string // another parameter that must be given with it
}

// Arguments are the values of parameters, by name. An empty value is one that is not given.
type Arguments map[string]string

// All returns every report, sorted by name.
func All() ([]Report, error) {
	reports, err := load()
	return slices.Clone(reports), err
}

// Find returns the report of that name, or a *suggest.UnknownError.
func Find(name string) (Report, error) {
	reports, err := load()
	if err != nil {
		return Report{}, err
	}
	var names []string
	for _, report := range reports {
		if report.Name == name {
			return report, nil
		}
		names = append(names, report.Name)
	}
	return Report{}, suggest.Unknown("report", name, names)
}

// Takes says whether the report has a parameter of that name.
func (r Report) Takes(name string) bool {
	return slices.ContainsFunc(r.Parameters, func(p Parameter) bool { return p.Name == name })
}

// Flag returns the parameter's name on the command line, without the leading dashes.
func (p Parameter) Flag() string { return strings.ReplaceAll(p.Name, "_", "-") }

var load = sync.OnceValues(func() ([]Report, error) {
	names, err := fs.Glob(files, "*.sql")
	if err != nil {
		return nil, err
	}
	reports := make([]Report, len(names))
	for i, name := range names {
		text, err := files.ReadFile(name)
		if err == nil {
			reports[i], err = parse(strings.TrimSuffix(name, ".sql"), string(text))
		}
		if err != nil {
			return nil, fmt.Errorf("queries/%s: %w", name, err)
		}
	}
	slices.SortFunc(reports, func(a, b Report) int { return strings.Compare(a.Name, b.Name) })
	return reports, nil
})
