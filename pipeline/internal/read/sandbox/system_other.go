//go:build !linux

package sandbox

import (
	"os"
	"os/exec"
)

func executable() (string, error) { return os.Executable() }

// residentMemory is not known here, which leaves the limit to the child's watchdog.
func residentMemory(int) int64 { return 0 }

func restrictSystemCalls() {}

func start(cmd *exec.Cmd) error { return cmd.Start() }

func standardInput() *os.File { return os.Stdin }
