package finding

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	f "github.com/rbacledger/rbacledger/pipeline/internal/testkit/fixture"
)

func TestFind(t *testing.T) {
	reader := f.Role("r", "list secrets")
	for name, c := range map[string]struct {
		source rbac.Source
		rule   string
		want   []string
	}{
		"a bound role":               {f.File("a", reader, f.Account("ops/bot", "r")), "secrets-list", []string{"critical bot"}},
		"bound twice, told once":     {f.File("a", reader, f.Account("ops/bot", "r", "r")), "secrets-list", []string{"critical bot"}},
		"unbound, a level lower":     {f.File("a", reader), "secrets-list", []string{"high "}},
		"an account that is missing": {f.File("a", reader, f.Bind("r", "ops/bot")), "dangling-subject", []string{"low bot"}},
		"one that code may create":   {f.Source("go", "a", reader, f.Bind("r", "ops/bot")), "dangling-subject", nil},
		"one that is a placeholder":  {f.File("a", reader, f.Bind("r", "ops/<account>")), "dangling-subject", nil},
	} {
		surface := roles.Build(f.Inventory(c.source))
		var got []string
		for _, found := range Find(risk.NewBook(risk.Defaults()), surface, access.Resolve(surface), nil) {
			if found.Rule == c.rule {
				got = append(got, string(found.Severity)+" "+found.Subject.Name)
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
