package analysis

import (
	"fmt"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// WithFindings returns the release with more findings, which only its predecessor shows. The result is a snapshot of its
// own, since the same content may follow another release.
func (r *Release) WithFindings(more []finding.Finding) *Release {
	if len(more) == 0 {
		return r
	}
	parts := []string{r.Snapshot.String()}
	for _, f := range more {
		parts = append(parts, fmt.Sprint(f.Message, f.At, access.Names(f.Installs)))
	}
	with := *r
	with.Findings, with.Snapshot = slices.Concat(r.Findings, more), memo.NewKey(parts...)
	return &with
}
