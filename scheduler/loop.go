package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// maxSleep bounds how late a run starts after the machine slept, since timers stop while it sleeps.
const maxSleep = time.Minute

// Loop calls a job on a schedule, one run at a time.
type Loop struct {
	// Schedule is asked at the start and after every run. After the start, an error keeps the earlier schedule.
	Schedule func() (Schedule, error)
	// Job is one run. Its error or panic is logged, and the loop goes on.
	Job func(context.Context) error
	// LastRun is when the job last ran. If runs were due since, one is made at once. Zero means no catching up.
	LastRun time.Time
	// Logger defaults to slog.Default.
	Logger *slog.Logger

	clock clock
}

// Run returns nil when ctx has ended and the job has returned, or an error when there is no schedule to follow.
// Runs that fall due while the job is still running are skipped.
func (l Loop) Run(ctx context.Context) error {
	if l.Schedule == nil || l.Job == nil {
		return errors.New("a loop needs a Schedule and a Job")
	}
	l.Logger = cmp.Or(l.Logger, slog.Default())
	l.clock = orSystemClock(l.clock)
	schedule, err := l.Schedule()
	if err != nil {
		return err
	}
	due := l.firstRun(schedule)
	for !due.IsZero() {
		l.Logger.Info("next run", "at", due, "schedule", schedule.String())
		if l.waitUntil(ctx, due) {
			l.runJob(ctx)
		}
		if ctx.Err() != nil {
			l.Logger.Info("stopped")
			return nil
		}
		now := later(l.clock.now(), due) // a clock that was set back must not repeat the run
		if missed := schedule.Next(due); missed.Before(now) {
			l.Logger.Warn("skipping what fell due before the run ended", "due", missed)
		}
		if reloaded, err := l.Schedule(); err != nil {
			l.Logger.Error("keeping the earlier schedule", "error", err)
		} else {
			schedule = reloaded
		}
		due = schedule.Next(now)
	}
	return errors.New("the schedule has no next run")
}

func (l Loop) firstRun(schedule Schedule) time.Time {
	now := l.clock.now()
	if l.LastRun.IsZero() || l.LastRun.After(now) {
		return schedule.Next(now)
	}
	due := schedule.Next(l.LastRun)
	if !due.IsZero() && due.Before(now) {
		l.Logger.Info("catching up on a missed run", "due", due)
		return now
	}
	return due
}

// waitUntil returns false when ctx ends first.
func (l Loop) waitUntil(ctx context.Context, due time.Time) bool {
	for ctx.Err() == nil {
		left := due.Sub(l.clock.now())
		if left <= 0 {
			return true
		}
		l.clock.sleep(ctx, min(left, maxSleep))
	}
	return false
}

func (l Loop) runJob(ctx context.Context) {
	defer func() {
		if cause := recover(); cause != nil {
			l.Logger.Error("run panicked", "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
		}
	}()
	l.Logger.Info("run started")
	start := l.clock.now()
	err := l.Job(ctx)
	took := l.clock.now().Sub(start).Round(time.Millisecond).String()
	switch {
	case err == nil:
		l.Logger.Info("run finished", "took", took)
	case ctx.Err() != nil:
		l.Logger.Info("run interrupted", "took", took)
	default:
		l.Logger.Error("run failed", "took", took, "error", err)
	}
}
