package main

import (
	"os"
	"strconv"
	"strings"
	"time"
)

// Samples start dense, to catch short commands, and thin out so as not to slow long ones.
const (
	firstPause   = 2 * time.Millisecond
	longestPause = 25 * time.Millisecond
)

// watchMemory samples the resident memory of a process and all its descendants, until peak is called.
// The kernel's own figure is that of the largest single process. Without Linux's /proc the peak is 0.
func watchMemory(pid int) (peak func() int64) {
	stop := make(chan struct{})
	result := make(chan int64)
	go func() {
		var most int64
		tree := processTree{strconv.Itoa(pid): true}
		for pause := firstPause; ; pause = min(pause*5/4, longestPause) {
			select {
			case <-stop:
				result <- most
				return
			case <-time.After(pause):
				most = max(most, tree.resident())
			}
		}
	}()
	return func() int64 {
		close(stop)
		return <-result
	}
}

// processTree says of each process seen so far whether it belongs to the tree.
type processTree map[string]bool

// resident returns the tree's memory now, or the earlier peak of one member if that is more.
func (t processTree) resident() int64 {
	entries, _ := os.ReadDir("/proc")
	var sum, highest int64
	for _, entry := range entries {
		if pid := entry.Name(); pid[0] >= '1' && pid[0] <= '9' && t.has(pid) {
			status := readStatus(pid)
			sum += kibibytes(status, "VmRSS")
			highest = max(highest, kibibytes(status, "VmHWM"))
		}
	}
	return max(sum, highest) << 10
}

func (t processTree) has(pid string) bool {
	member, known := t[pid]
	if !known {
		parent := field(readStatus(pid), "PPid")
		member = parent != "" && t.has(parent)
		t[pid] = member
	}
	return member
}

// readStatus returns "" for a process that has ended.
func readStatus(pid string) string {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	return string(status)
}

func kibibytes(status, name string) int64 {
	size, _ := strconv.ParseInt(strings.TrimSuffix(field(status, name), " kB"), 10, 64)
	return size
}

func field(status, name string) string {
	_, rest, _ := strings.Cut(status, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}
