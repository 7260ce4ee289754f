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
	os.Exit(execute(untilSignal(), os.Args[1:], os.Stdout, os.Stderr))
}

// untilSignal returns a context that the first signal ends. A second one ends the program at once.
func untilSignal() context.Context {
	// The first use of a process makes Go try pidfds in a child that shares its memory and signal handlers. Later, that
	// child would handle a Ctrl-C a second time, and crash the program.
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Release() // it only closes a descriptor
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}
