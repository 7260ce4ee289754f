package analysis

import (
	"fmt"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Decisions returns why the release's sources make these installs, its declarations these roles, and its installs'
// accounts these accounts.
func (r *Release) Decisions() []rbac.Decision {
	var decisions []rbac.Decision
	decide := func(kind, about, outcome string, why rbac.Reason) {
		decisions = append(decisions, rbac.Decision{Kind: kind, About: about, Outcome: outcome, Reason: why})
	}
	for _, install := range r.Access.Installs {
		decide(rbac.AboutInstall, install.Name, "is an install", install.Reason)
	}
	for _, role := range r.Roles {
		for _, d := range role.Declarations {
			decide(rbac.AboutRole, role.Name, fmt.Sprintf("is %s %s in %s", d.Kind, d.Name, d.Source.Name), d.Reason)
		}
	}
	for _, account := range r.Access.Accounts {
		for i, installed := range account.Installed {
			outcome := fmt.Sprintf("is installed as %s/%s", installed.Namespace, installed.Name)
			decide(rbac.AboutAccount, account.Namespace+"/"+account.Name, outcome, account.Reasons[i])
		}
	}
	return decisions
}
