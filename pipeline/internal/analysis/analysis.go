// Package analysis derives everything that follows from one release alone. It needs no repository,
// so a stored inventory can be rated again when the rules change.
package analysis

import (
	"fmt"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/drift"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/option"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/paths"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// version must grow whenever the same inventories would be analysed or compared differently.
const version = 20

// Rater analyses releases under one set of risk rules.
type Rater struct {
	// Hash changes whenever the same inventory would be rated differently.
	Hash memo.Key
	book *risk.Book
}

// Release is an analysed release.
type Release struct {
	Hashes
	*roles.Surface
	Access   *access.Access
	Drift    []drift.Drift
	Findings []finding.Finding
	// Book has the rules that it was rated by.
	Book *risk.Book
	// Options is what only a chart's settings grant. OptionFindings follow from it, and are numbered after Findings.
	Options        []option.Grant
	OptionFindings []finding.Finding
	// Paths are those of each install. Reaches has each subject, the worst first.
	Paths   []*paths.Path
	Reaches []paths.Reach
}

// Hashes identifies a rated inventory and its sources by content.
type Hashes struct {
	Snapshot     memo.Key
	SourceHashes []memo.Key
}

// NewRater returns a Rater for rules.
func NewRater(rules []risk.Rule) *Rater {
	return &Rater{Hash: memo.NewKey(fmt.Sprint(version), builtin.Version(), memo.KeyOf(rules).String()),
		book: risk.NewBook(rules)}
}

// Identify returns what the analysis of inv would be stored under. It costs far less than the analysis.
func (r *Rater) Identify(inv *rbac.Inventory) Hashes {
	var sourceHashes []memo.Key
	for i := range inv.Sources {
		sourceHashes = append(sourceHashes, memo.KeyOf(&inv.Sources[i]))
	}
	return r.IdentifyBy(inv, sourceHashes)
}

// IdentifyBy is Identify for an inventory whose sources have their hashes already.
func (r *Rater) IdentifyBy(inv *rbac.Inventory, sourceHashes []memo.Key) Hashes {
	parts := []string{r.Hash.String(), fmt.Sprint(inv.CountsExamples, inv.ClusterScoped, inv.Namespaced, inv.InTemplates),
		memo.KeyOf(inv.Markers).String()}
	if len(inv.Pins) > 0 {
		parts = append(parts, memo.KeyOf(inv.Pins).String())
	}
	for _, hash := range sourceHashes {
		parts = append(parts, hash.String())
	}
	return Hashes{memo.NewKey(parts...), sourceHashes}
}

// Rate identifies and analyses an inventory.
func (r *Rater) Rate(inv *rbac.Inventory) *Release { return r.Analyse(inv, r.Identify(inv)) }

// Analyse takes the hashes that Identify gave for inv.
func (r *Rater) Analyse(inv *rbac.Inventory, hashes Hashes) *Release {
	return r.analyse(inv, hashes, r.book)
}

// AnalyseEarlier is Analyse without the findings of options, which a comparison does not ask of its earlier release.
func (r *Rater) AnalyseEarlier(inv *rbac.Inventory, hashes Hashes) *Release {
	return r.analyse(inv, hashes, nil)
}

func (r *Rater) analyse(inv *rbac.Inventory, hashes Hashes, forOptions *risk.Book) *Release {
	release := &Release{Hashes: hashes, Surface: roles.Build(inv)}
	release.Access = access.Resolve(release.Surface)
	r.judge(release, forOptions)
	return release
}

// Brief returns the release without its drift, findings, options and paths, under a hash of its own.
func (r *Release) Brief() *Release {
	hashes := Hashes{memo.NewKey(r.Snapshot.String(), "brief"), r.SourceHashes}
	return &Release{Hashes: hashes, Surface: r.Surface, Access: r.Access, Book: r.Book}
}

// Narrow reduces a release to the installs that keep accepts, as if it shipped nothing else. It edits the release and
// its inventory. A gap that belongs to no install stays, since it may hide something of any.
func (r *Rater) Narrow(release *Release, keep func(*access.Install) bool) {
	unowned := map[*rbac.Source]bool{}
	for i := range release.Sources {
		source := &release.Sources[i]
		unowned[source] = len(source.Gaps) > 0 && !source.Built && len(release.Access.InstallsOf(source)) == 0
	}
	kept := release.Access.Narrow(release.Surface, keep)
	for i := range release.Sources {
		source := &release.Sources[i]
		if kept[source] {
			continue
		}
		emptied := rbac.Source{Channel: source.Channel, Member: source.Member, Name: source.Name, Path: source.Path,
			Class: rbac.Excluded}
		if unowned[source] {
			emptied.Class, emptied.Gaps = source.Class, source.Gaps
		}
		*source = emptied
	}
	release.Markers = nil
	release.Hashes = r.Identify(release.Inventory)
	// Releases with the same sources may have kept different installs of them.
	release.Snapshot = memo.NewKey(append(access.Names(release.Access.Installs), release.Snapshot.String())...)
	r.judge(release, r.book)
}

func (r *Rater) judge(release *Release, forOptions *risk.Book) {
	release.Book = r.book
	release.Drift = drift.Find(release.Surface, release.Access)
	release.Findings = finding.Find(r.book, release.Surface, release.Access, release.Drift)
	release.Options, release.OptionFindings = option.Find(forOptions, release.Surface, release.Access, release.Findings)
	release.Paths, release.Reaches = paths.Find(release.Access)
}
