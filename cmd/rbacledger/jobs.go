package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/rbacledger/rbacledger/pipeline"
)

// jobsPerMemoryLimit is how many jobs the collector's usual limit leaves room for.
const jobsPerMemoryLimit = 2

const secondComponentMemory = 224 << 20

// jobCount is the value of --jobs. It is 0 where the flag is not given.
type jobCount int

func jobsFlag(cmd *cobra.Command, jobs *jobCount) {
	cmd.Flags().Var(jobs, "jobs",
		"read and render `N` releases at once (default: one for each core and 512 MiB of memory)")
	completeFlag(cmd, "jobs", cobra.NoFileCompletions)
}

func (j *jobCount) String() string {
	if *j == 0 {
		return ""
	}
	return strconv.Itoa(int(*j))
}

func (j *jobCount) Type() string { return "int" }

func (j *jobCount) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > pipeline.MaxJobs {
		return fmt.Errorf("use a whole number from 1 to %d", pipeline.MaxJobs)
	}
	*j = jobCount(n)
	return nil
}

// fitProcess returns the number of jobs, and gives this process no more cores than that and the memory for them.
func (j *jobCount) fitProcess(components int) int {
	jobs := int(*j)
	if jobs == 0 {
		jobs = pipeline.DefaultJobs()
	} else if jobs < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(jobs)
	}
	// Any other limit is the user's.
	if debug.SetMemoryLimit(-1) == memoryLimit {
		debug.SetMemoryLimit(memoryLimitFor(jobs, components))
	}
	return jobs
}

// memoryLimitFor gives more where components sync side by side, each with its caches. Without that room the collector
// would run all the time.
func memoryLimitFor(jobs, components int) int64 {
	limit := max(memoryLimit, memoryLimit/jobsPerMemoryLimit*int64(jobs))
	if jobs > 1 && components > 1 {
		limit += secondComponentMemory
	}
	return limit
}
