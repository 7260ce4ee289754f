// Package pipeline is the writing half of rbacledger: it reads releases into a database, whose views are the result.
package pipeline

import (
	"github.com/rbacledger/rbacledger/pipeline/internal/read"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// ErrUsage matches, with errors.Is, a config that is missing or wrong, and a request for which the user must do
// something first, such as fetch a work tree's history. An unknown name in a request is a *suggest.UnknownError
// instead.
var ErrUsage = suggest.ErrUsage

// ServeRenders must come first in the main function of any program that uses this package, and in TestMain.
// Charts and overlays are rendered in a child process that can be killed, which is the same executable. There it never
// returns.
func ServeRenders() { sandbox.ServeIfChild(read.Jobs...) }
