package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"
)

var workers = pool{slots: make(chan struct{}, min(runtime.GOMAXPROCS(0), defaultWorkers))}

type pool struct {
	// slots holds a token for each call under way whose context has no slots of its own.
	slots chan struct{}

	mu   sync.Mutex
	jobs map[string]Handler
	idle []*worker
	busy int
	// released is closed when a child's call ends, if another call waits for that.
	released chan struct{}
	// childCPU is what jobs have used since the first child started, when this process had used ownCPU.
	childCPU, ownCPU time.Duration
}

// patience is how long a call waits for a busy child, and how much work shows whether one is enough.
const patience = 250 * time.Millisecond

type slotsKey struct{}

// WithWorkers returns a context whose calls together keep at most count children busy.
func WithWorkers(ctx context.Context, count int) context.Context {
	return context.WithValue(ctx, slotsKey{}, make(chan struct{}, count))
}

// Shutdown ends the idle children and waits for them, which makes their CPU time count as this process's.
// A later call starts new ones.
func Shutdown() {
	workers.mu.Lock()
	idle := workers.idle
	workers.idle = nil
	workers.mu.Unlock()
	for _, w := range idle {
		w.stop()
	}
}

func (p *pool) call(ctx context.Context, req request, in, out any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	slots, _ := ctx.Value(slotsKey{}).(chan struct{})
	slots = cmp.Or(slots, p.slots)
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	w, err := p.take(req.Job, cap(slots))
	if err != nil {
		return fmt.Errorf("start a child process for %s: %w", req.Job, err)
	}
	defer p.release(w)
	w.step, w.used = "", 0
	err = w.call(ctx, req, in, out)
	if failure, failed := errors.AsType[*Failure](err); failed {
		failure.Step = w.step
	}
	return err
}

// take waits for a busy child while there are enough, since a new one has to parse and remember everything again.
func (p *pool) take(job string, slots int) (*worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.jobs[job] == nil {
		// A child of a program that does not call ServeIfChild would run the whole program again.
		return nil, fmt.Errorf("the job %q was not passed to sandbox.ServeIfChild", job)
	}
	for deadline := time.After(patience); len(p.idle) == 0 && areEnough(p.busy, slots, p.childCPU, cpuTime()-p.ownCPU); {
		if !p.awaitRelease(deadline) {
			break
		}
	}
	if len(p.idle) == 0 {
		if p.busy == 0 {
			p.childCPU, p.ownCPU = 0, cpuTime()
		}
		w, err := startWorker()
		if err != nil {
			return nil, err
		}
		p.idle = append(p.idle, w)
	}
	w := p.idle[len(p.idle)-1]
	p.idle, p.busy = p.idle[:len(p.idle)-1], p.busy+1
	return w, nil
}

// areEnough reports whether children can do their share of the work of all slots, with a fifth of their time to spare.
func areEnough(children, slots int, childCPU, ownCPU time.Duration) bool {
	if childCPU < patience {
		return children > 0
	}
	share := childCPU.Seconds() / (childCPU + ownCPU).Seconds()
	return share*float64(slots) < 0.8*float64(children)
}

// awaitRelease gives up the lock while it waits, and reports whether a call ended before the deadline.
func (p *pool) awaitRelease(deadline <-chan time.Time) bool {
	if p.released == nil {
		p.released = make(chan struct{})
	}
	released := p.released
	p.mu.Unlock()
	defer p.mu.Lock()
	select {
	case <-released:
		return true
	case <-deadline:
		return false
	}
}

func (p *pool) release(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy, p.childCPU = p.busy-1, p.childCPU+w.used
	if !w.stopped {
		p.idle = append(p.idle, w)
	}
	if p.released != nil {
		close(p.released)
		p.released = nil
	}
}
