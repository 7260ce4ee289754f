// Package analysis derives everything that follows from one release alone. It needs no repository,
// so a stored inventory can be rated again when the rules change.
package analysis

import (
	"fmt"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// version must grow whenever the same inventories would be analysed or compared differently.
const version = 1

// Rater analyses releases under one set of risk rules.
type Rater struct {
	// Digest changes whenever the same inventory would be rated differently.
	Digest memo.Key
	book   *risk.Book
}

// Release is an analysed release.
type Release struct {
	Digests
	*roles.Surface
	Access   *access.Access
	Drift    []roles.Drift
	Findings []finding.Finding
}

// Digests identifies a rated inventory and its sources by content.
type Digests struct {
	Snapshot      memo.Key
	SourceDigests []memo.Key
}

// NewRater returns a Rater for rules.
func NewRater(rules []risk.Rule) *Rater {
	return &Rater{Digest: memo.NewKey(fmt.Sprint(version), builtin.Version(), memo.KeyOf(rules).String()), book: risk.NewBook(rules)}
}

// Identify returns what the analysis of inv would be stored under. It costs far less than the analysis.
func (r *Rater) Identify(inv *rbac.Inventory) Digests {
	var d Digests
	parts := []string{r.Digest.String(), fmt.Sprint(inv.CountsExamples, inv.ClusterScoped), memo.KeyOf(append([]rbac.Marker{}, inv.Markers...)).String()}
	for i := range inv.Sources {
		d.SourceDigests = append(d.SourceDigests, memo.KeyOf(&inv.Sources[i]))
		parts = append(parts, d.SourceDigests[i].String())
	}
	d.Snapshot = memo.NewKey(parts...)
	return d
}

// Analyse takes the digests that Identify gave for inv.
func (r *Rater) Analyse(inv *rbac.Inventory, digests Digests) *Release {
	release := &Release{Digests: digests, Surface: roles.Build(inv)}
	for _, role := range release.Roles {
		release.Drift = append(release.Drift, role.Drift()...)
	}
	release.Access = access.Resolve(release.Surface)
	release.Findings = finding.Find(r.book, release.Surface, release.Access, release.Drift)
	return release
}
