package sandbox

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// watch ends the process if it passes a limit before stop is called, which returns the CPU time used.
func watch(limits Limits) (stop func() time.Duration) {
	// The collector works harder well before the limit, so that garbage is not what passes it.
	debug.SetMemoryLimit(limits.Memory / 4)
	before := cpuTime()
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
			if cpuTime()-before > limits.CPU {
				exitWith(OverCPU)
			}
		}
	}()
	return func() time.Duration {
		done <- struct{}{}
		return cpuTime() - before
	}
}

func heldMemory() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
