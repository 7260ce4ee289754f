package sandbox

import (
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

var step atomic.Value

// SetStep names the part of a job that is under way, so that a limit can be blamed on it.
func SetStep(name string) { step.Store(name) }

// watch calls abort, which must end the process, if a limit is passed before stop is called.
func watch(limits Limits, abort func(*Failure)) (stop func()) {
	SetStep("")
	exceed := func(kind FailureKind) {
		failure := limits.failure(kind)
		failure.Step, _ = step.Load().(string)
		abort(failure)
	}
	// The collector works harder well before the limit, so that garbage is not what passes it.
	debug.SetMemoryLimit(limits.Memory / 2)
	start := cpuTime()
	done := make(chan struct{})
	go func() {
		poll := time.NewTicker(pollInterval)
		defer poll.Stop()
		for {
			select {
			case <-done:
				return
			case <-poll.C:
			}
			if heldMemory() > limits.Memory {
				exceed(OverMemory)
			}
			if cpuTime()-start > limits.CPU {
				exceed(OverCPU)
			}
		}
	}()
	return func() { done <- struct{}{} }
}

func heldMemory() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
