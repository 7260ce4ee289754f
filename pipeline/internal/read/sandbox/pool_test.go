package sandbox

import (
	"context"
	"sync"
	"testing"
	"time"
)

func TestChildrenFollowTheirShareOfTheWork(t *testing.T) {
	const s = time.Second
	for _, c := range []struct {
		children, slots  int
		childCPU, ownCPU time.Duration
		want             bool
	}{
		{0, 2, 0, s, false},
		{1, 2, patience / 2, 0, true},
		{1, 2, 3 * s, 7 * s, true},
		{1, 2, 7 * s, 3 * s, false},
		{2, 8, 3 * s, 7 * s, false},
		{4, 8, 3 * s, 7 * s, true},
	} {
		if got := areEnough(c.children, c.slots, c.childCPU, c.ownCPU); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAChildThatHangsHoldsUpNoOtherCall(t *testing.T) {
	Shutdown()
	ctx, cancel := context.WithCancel(WithWorkers(t.Context(), 2))
	var group sync.WaitGroup
	defer group.Wait()
	defer cancel()
	group.Go(func() { _, _ = testJob.Call(ctx, []string{"sleep"}) }) // it is cancelled
	for busy := 0; busy == 0; time.Sleep(time.Millisecond) {
		workers.mu.Lock()
		busy = workers.busy
		workers.mu.Unlock()
	}
	if got, err := testJob.Call(ctx, []string{"echo", "next"}); got != "next" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
