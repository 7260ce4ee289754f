// Command rbacledger keeps a ledger of the Kubernetes permissions that each release of a component asks for.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/rbacledger/rbacledger/pipeline"
)

// A sync makes much short-lived garbage on a small heap. Collecting it late saves CPU, and the soft limit bounds the
// memory that this takes.
const (
	gcPercent   = 300
	memoryLimit = 176 << 20
)

func main() {
	pipeline.ServeRenders()
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(memoryLimit)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
