package rbac

// Reason says which named rule made a decision, and what it saw.
type Reason struct {
	Rule, Evidence string
}
