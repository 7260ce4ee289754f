package site

import (
	"testing"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
)

func TestOnlyRealWildcardsMarkARole(t *testing.T) {
	for on, want := range map[target]bool{
		{APIGroup: "*", Resource: "pods"}: true,
		{Resource: "*"}:                   true,
		{Resource: "*/scale"}:             true,
		{Resource: "*/*"}:                 false,
		{Resource: "pods/*"}:              false,
		{URL: "*"}:                        false,
	} {
		r := &role{}
		r.fillMatrix([]grant{{target: on, Verb: "*"}}, nil, &diff.Diff{})
		if r.Wildcard != want {
			t.Errorf("%+v: got %t, want %t", on, r.Wildcard, want)
		}
	}
}
