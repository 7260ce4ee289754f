package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
)

const (
	childVariable = "RBACLEDGER_SANDBOX"
	// readyByte tells the parent that replies follow. What packages print while they start comes before it.
	readyByte = 0

	exitBroken = 1
	exitFatal  = 2 // the Go runtime's
	// exitFailure plus a FailureKind is the status of a child that hit a limit.
	exitFailure = 70

	maxStack = 64 << 20
)

var errNoNetwork = errors.New("the network is not used while a repository is read")

// announce sends the current step to the parent at once, because a child that is killed cannot report it later.
var announce = func(string) {}

// ServeIfChild registers the jobs that can be called.
// Call it first in main and in TestMain. In a child it never returns.
func ServeIfChild(jobs ...Handler) {
	byName := map[string]Handler{}
	for _, job := range jobs {
		byName[job.name()] = job
	}
	if os.Getenv(childVariable) != "" {
		fmt.Fprintln(os.Stderr, serve(byName))
		os.Exit(exitBroken)
	}
	workers.mu.Lock()
	defer workers.mu.Unlock()
	workers.jobs = byName
}

// SetStep names the part of a job that is under way, so that a failure can be blamed on it. Only the job's own
// goroutine may call it.
func SetStep(name string) { announce(name) }

func serve(jobs map[string]Handler) error {
	// Standard output carries the replies. Overwriting the os.File also redirects packages that have kept the pointer.
	pipe := *os.Stdout
	*os.Stdout = *os.Stderr
	isolate()
	if _, err := pipe.Write([]byte{readyByte}); err != nil {
		return err
	}
	output := &boundedWriter{to: &pipe}
	decoder := gob.NewDecoder(inputUntilParentEnds())
	encoder := gob.NewEncoder(output)
	announce = func(step string) {
		_ = encoder.Encode(reply{IsStep: true, Step: step}) // a broken pipe shows at the job's end
	}
	for {
		var req request
		if err := decoder.Decode(&req); err != nil {
			return err
		}
		job := jobs[req.Job]
		if job == nil {
			return fmt.Errorf("unknown job %q", req.Job)
		}
		output.left = req.Limits.Output
		ageMemory(req.Limits)
		stop := watch(req.Limits)
		out, err := job.serve(decoder)
		used := stop()
		if failure, failed := errors.AsType[*Failure](err); failed {
			err = encoder.Encode(reply{Failure: failure})
		} else if err == nil {
			err = errors.Join(encoder.Encode(reply{Used: used}), encoder.Encode(out))
		}
		if err != nil {
			return err
		}
	}
}

func isolate() {
	// A signal to the whole process group is the parent's to act on.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	debug.SetMaxStack(maxStack)
	os.Clearenv()
	refuse := func(context.Context, string, string) (net.Conn, error) { return nil, errNoNetwork }
	http.DefaultTransport = &http.Transport{DialContext: refuse}
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: refuse}
	restrictSystemCalls()
}

// inputUntilParentEnds reads ahead, so that the end of the input is noticed in the middle of a job.
func inputUntilParentEnds() io.Reader {
	r, w := io.Pipe()
	go func() {
		_, _ = io.Copy(w, standardInput()) // an error means the same as the end
		os.Exit(0)
	}()
	return r
}

type boundedWriter struct {
	to   io.Writer
	left int64
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	w.left -= int64(len(p))
	if w.left < 0 {
		exitWith(OverOutput)
	}
	return w.to.Write(p)
}

func exitWith(kind FailureKind) { os.Exit(exitFailure + int(kind)) }
