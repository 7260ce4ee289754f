package sandbox

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// signalDelay is the most that a signal to the process group takes to end a context.
const signalDelay = time.Second

// request precedes a job's input.
type request struct {
	Job    string
	Limits Limits
}

// reply precedes a job's output, unless it holds a failure or only announces a step.
type reply struct {
	Failure *Failure
	IsStep  bool
	Step    string
	// Used is the CPU time that the job took.
	Used time.Duration
}

// worker is the parent's end of one child.
type worker struct {
	cmd     *exec.Cmd
	input   io.Closer
	encoder *gob.Encoder
	output  *bufio.Reader
	// decoder is nil until the child has sent readyByte.
	decoder *gob.Decoder
	step    string
	used    time.Duration
	stopped bool
}

func startWorker() (*worker, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	// With GOMAXPROCS=1, preemption still lets the watchdog run. A high GOGC skips collections during start-up.
	// The collector must stay concurrent: one that stops the world starves the watchdog once the heap is full.
	cmd := &exec.Cmd{
		Path: self,
		Args: []string{os.Args[0]},
		Env:  []string{childVariable + "=1", "GOMAXPROCS=1", "GOGC=800"},
	}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := start(cmd); err != nil {
		return nil, err
	}
	return &worker{
		cmd:     cmd,
		input:   input,
		encoder: gob.NewEncoder(input),
		output:  bufio.NewReaderSize(output, 64<<10),
	}, nil
}

// call runs one job. Unless the child can take another afterwards, it is stopped.
func (w *worker) call(ctx context.Context, req request, in, out any) error {
	done := make(chan error, 1)
	go func() { done <- w.exchange(req, in, out) }()
	deadline := time.After(req.Limits.Wall)
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	var cause error
	for cause == nil {
		select {
		case err := <-done:
			return w.classify(ctx, req, err)
		case <-ctx.Done():
			cause = ctx.Err()
		case <-deadline:
			cause = req.Limits.failure(Stalled)
		case <-poll.C:
			// One huge copy can hold up the child's own watchdog.
			if residentMemory(w.cmd.Process.Pid) > req.Limits.Memory {
				cause = req.Limits.failure(OverMemory)
			}
		}
	}
	_ = w.cmd.Process.Kill() // fails only for a child that has ended
	<-done
	w.stop()
	return cause
}

func (w *worker) exchange(req request, in, out any) error {
	if w.decoder == nil {
		if _, err := w.output.ReadString(readyByte); err != nil {
			return err
		}
		w.decoder = gob.NewDecoder(w.output)
	}
	if err := errors.Join(w.encoder.Encode(req), w.encoder.Encode(in)); err != nil {
		return err
	}
	for {
		var r reply
		switch err := w.decoder.Decode(&r); {
		case err != nil:
			return err
		case r.Failure != nil:
			return r.Failure
		case !r.IsStep:
			w.used = r.Used
			return w.decoder.Decode(out)
		}
		w.step = r.Step
	}
}

// classify turns the error of an exchange into a *Failure if the input caused it, and stops a child that is unfit.
func (w *worker) classify(ctx context.Context, req request, err error) error {
	failure, replied := errors.AsType[*Failure](err)
	if err == nil || replied && failure.Kind == Refused {
		return err
	}
	w.stop()
	code := w.cmd.ProcessState.ExitCode()
	if code < 0 {
		// A Ctrl-C ends a child that is still starting, and may do so before this process hears of it.
		select {
		case <-ctx.Done():
		case <-time.After(signalDelay):
		}
	}
	switch {
	case replied:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case w.decoder != nil && code == exitFatal:
		return req.Limits.failure(Crashed)
	case code > exitFailure:
		return req.Limits.failure(FailureKind(code - exitFailure))
	}
	return fmt.Errorf("the child process for %s ended (%s): %w", req.Job, w.cmd.ProcessState, err)
}

// stop relies on the child ending when its input does.
func (w *worker) stop() {
	w.stopped = true
	_ = w.input.Close()
	_ = w.cmd.Wait() // the status is read from ProcessState
}
