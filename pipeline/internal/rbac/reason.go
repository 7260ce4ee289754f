package rbac

// Reason says which named rule made a decision, and what it saw.
type Reason struct {
	Rule, Evidence string
}

// Decision is one thing that was decided about a role, an account or an install, for people to look up.
type Decision struct {
	// Kind is what About names.
	Kind, About, Outcome string
	Reason
}

// What a decision can be about.
const (
	AboutRole    = "role"
	AboutAccount = "account"
	AboutInstall = "install"
)
