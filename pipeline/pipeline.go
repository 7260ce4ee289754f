// Package pipeline is the writing half of rbacledger: it reads releases into a database, whose views are the result.
package pipeline

import (
	"github.com/rbacledger/rbacledger/pipeline/internal/inventory"
	"github.com/rbacledger/rbacledger/pipeline/internal/sandbox"
)

// ServeRenders must come first in the main function of any program that uses this package, and in TestMain.
// Charts and overlays are rendered in a child process that can be killed, which is the same executable. There it never returns.
func ServeRenders() { sandbox.ServeIfChild(inventory.Jobs...) }
