package scheduler

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"
)

// fakeClock jumps ahead instead of sleeping.
type fakeClock struct {
	time    time.Time
	suspend time.Duration // added to the next sleep
}

func (c *fakeClock) now() time.Time { return c.time }

func (c *fakeClock) sleep(_ context.Context, d time.Duration) {
	c.time, c.suspend = c.time.Add(d+c.suspend), 0
}

func TestLoop(t *testing.T) {
	// The clock starts on 10 January at noon. A run is written as "day hour:minute".
	for name, c := range map[string]struct {
		lastRun   string
		specs     []string // the config, each time that it is read
		suspend   time.Duration
		firstJob  func(*fakeClock) error
		runs, log string
	}{
		"first start":     {runs: "11 03:00, 12 03:00"},
		"nothing missed":  {lastRun: "2026-01-10T03:00Z", runs: "11 03:00, 12 03:00"},
		"one catch-up":    {lastRun: "2026-01-02T03:00Z", runs: "10 12:00, 11 03:00, 12 03:00", log: "catching up"},
		"future last run": {lastRun: "2027-01-01T03:00Z", runs: "11 03:00"},
		"machine slept":   {suspend: 72 * time.Hour, runs: "13 12:01, 14 03:00"},
		"new schedule":    {specs: []string{"0 3 * * *", "0 5 * * *"}, runs: "11 03:00, 11 05:00, 12 05:00"},
		"broken config": {
			specs: []string{"0 3 * * *", "0 0 30 2 *", "0 5 * * *"}, runs: "11 03:00, 12 03:00, 12 05:00", log: "keeping the earlier schedule",
		},
		"failure": {firstJob: func(*fakeClock) error { return errors.New("disk full") }, runs: "11 03:00, 12 03:00", log: "disk full"},
		"panic":   {firstJob: func(*fakeClock) error { panic("bad index") }, runs: "11 03:00, 12 03:00", log: "bad index"},
		"long run": {
			firstJob: func(c *fakeClock) error { c.time = c.time.Add(50 * time.Hour); return nil }, runs: "11 03:00, 14 03:00", log: "skipping",
		},
		"clock set back": {
			firstJob: func(c *fakeClock) error { c.time = c.time.Add(-time.Hour); return nil }, runs: "11 03:00, 12 03:00",
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			clock := &fakeClock{time: at(t, "2026-01-10T12:00Z"), suspend: c.suspend}
			var log strings.Builder
			var runs []string
			spec := "0 3 * * *"
			loop := Loop{
				Logger: slog.New(slog.NewTextHandler(&log, nil)),
				clock:  clock,
				Schedule: func() (Schedule, error) {
					if len(c.specs) > 0 {
						spec, c.specs = c.specs[0], c.specs[1:]
					}
					return Parse(spec, "")
				},
				Job: func(context.Context) error {
					if runs = append(runs, clock.time.Format("02 15:04")); len(runs) > strings.Count(c.runs, ",") {
						stop()
					}
					if len(runs) == 1 && c.firstJob != nil {
						return c.firstJob(clock)
					}
					return nil
				},
			}
			if c.lastRun != "" {
				loop.LastRun = at(t, c.lastRun)
			}
			if err := loop.Run(ctx); err != nil {
				t.Fatal(err)
			}
			if got := strings.Join(runs, ", "); got != c.runs || !strings.Contains(log.String(), c.log) {
				t.Errorf("runs at %s, want %s and %q in the log:\n%s", got, c.runs, c.log, &log)
			}
		})
	}
}

func TestLoopNeedsASchedule(t *testing.T) {
	job := func(context.Context) error { t.Error("the job ran"); return nil }
	for name, loop := range map[string]Loop{
		"empty":  {},
		"broken": {Job: job, Schedule: func() (Schedule, error) { return Parse("0 0 30 2 *", "") }},
		"zero":   {Job: job, Schedule: func() (Schedule, error) { return Schedule{}, nil }},
	} {
		if loop.Run(t.Context()) == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestLoopStopsWithItsContext(t *testing.T) {
	for _, duringRun := range []bool{false, true} {
		ctx, stop := context.WithCancel(t.Context())
		var log strings.Builder
		finished := false
		loop := Loop{
			Logger:   slog.New(slog.NewTextHandler(&log, nil)),
			Schedule: func() (Schedule, error) { return Parse("@every 24h", "") },
			Job: func(ctx context.Context) error {
				stop()
				<-ctx.Done()
				finished = true
				return ctx.Err()
			},
		}
		if duringRun {
			loop.LastRun = time.Now().AddDate(0, 0, -2)
		} else {
			time.AfterFunc(10*time.Millisecond, stop)
		}
		if err := loop.Run(ctx); err != nil || finished != duringRun || strings.Contains(log.String(), "ERROR") {
			t.Errorf("during a run %t: error %v, finished %t, log:\n%s", duringRun, err, finished, &log)
		}
		stop()
	}
}
