package sandbox

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
)

var workers = pool{slots: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxWorkers))}

type pool struct {
	// slots holds a token for each call under way.
	slots chan struct{}

	mu   sync.Mutex
	jobs map[string]Handler
	idle []*worker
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
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	w, err := p.take(req.Job)
	if err != nil {
		return fmt.Errorf("start a child process for %s: %w", req.Job, err)
	}
	w.step = ""
	err = w.call(ctx, req, in, out)
	if failure, failed := errors.AsType[*Failure](err); failed {
		failure.Step = w.step
	}
	if !w.stopped {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, w)
	}
	return err
}

func (p *pool) take(job string) (*worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.jobs[job] == nil {
		// A child of a program that does not call ServeIfChild would run the whole program again.
		return nil, fmt.Errorf("the job %q was not passed to sandbox.ServeIfChild", job)
	}
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	return startWorker()
}
