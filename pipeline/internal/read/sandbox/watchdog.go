package sandbox

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// watch ends the process if it passes a limit before stop is called.
func watch(limits Limits) (stop func()) {
	// The collector works harder well before the limit, so that garbage is not what passes it.
	debug.SetMemoryLimit(limits.Memory / 4)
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
				exitWith(OverMemory)
			}
			if cpuTime()-start > limits.CPU {
				exitWith(OverCPU)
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
