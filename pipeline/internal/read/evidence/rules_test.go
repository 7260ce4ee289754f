package evidence

import (
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/manual"
)

func TestManualListsTheRules(t *testing.T) {
	var names []string
	for _, rule := range referenceRules {
		names = append(names, rule.name)
	}
	manual.Lists(t, "Unreferenced sources", append(names, builtRule, besideRule, onlyRule, unnamedRule))
}
