// Package pipeline is the writing half of rbacledger: it reads releases into a database, whose views are the result.
package pipeline

import (
	"errors"

	"github.com/rbacledger/rbacledger/pipeline/internal/read"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

// ErrUsage matches, with errors.Is, a config that is missing or wrong, and a request for which the user must do something
// first, such as fetch a work tree's history. An unknown name in a request is a *suggest.UnknownError instead.
var ErrUsage = errors.New("wrong usage or config")

// usageError is an ErrUsage with the message of its cause.
type usageError struct{ error }

func (e usageError) Unwrap() []error { return []error{e.error, ErrUsage} }

// ServeRenders must come first in the main function of any program that uses this package, and in TestMain.
// Charts and overlays are rendered in a child process that can be killed, which is the same executable. There it never returns.
func ServeRenders() { sandbox.ServeIfChild(read.Jobs...) }
