package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/fetch"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
	"github.com/rbacledger/rbacledger/pipeline/internal/syncer"
)

// SyncOptions adjusts a sync. The zero value syncs every component.
type SyncOptions struct {
	// Components limits the sync to these names, and the members of the platforms among them.
	Components []string
	// Command is recorded with the run; the default is "sync".
	Command string
	// Offline touches no repository, and only applies the config's risk rules and acceptances to what is stored.
	Offline bool
	// Reread reads every release again from its files.
	Reread bool
	// AcceptLoss takes every stored release that its source no longer has as deleted. Without it, a loss of most
	// releases fails the component, and the versions that a Helm index stops listing stay.
	AcceptLoss bool
	// Progress is called with the number of releases done, and the number known so far to need work.
	Progress func(done, total int)
	// Finished is called as each component ends. Neither callback is called concurrently.
	Finished func(Outcome)
	// Jobs is how many releases are read, and how many render processes run, at once. Half as many components sync at
	// once, but two from two jobs on. Zero means DefaultJobs. The views are the same for any number.
	Jobs int
}

// Outcome is how one component fared.
type Outcome struct {
	Component string
	// Releases is how many it has now. Read, Moved and Deleted count what this sync did.
	Releases, Read, Moved, Deleted int
	// Advice says what the config may need, when the latest release was read and something about it is in doubt,
	// and whether older ones could not be read again.
	Advice []string
	// Err is why it failed. What was stored before stays.
	Err error
}

// Sync fetches the components and stores the releases that it has not seen. A component that fails stops no other,
// and is an Outcome with an error; the error of Sync itself is for the database or the context.
func (l *Ledger) Sync(ctx context.Context, c *Config, options SyncOptions) ([]Outcome, error) {
	if err := checkJobs(options.Jobs); err != nil {
		return nil, err
	}
	if err := c.Select(options.Components); err != nil {
		return nil, err
	}
	if options.Jobs == 0 {
		options.Jobs = DefaultJobs()
	}
	defer sandbox.Shutdown()
	ctx = sandbox.WithWorkers(fetch.ShareIndexes(ctx), options.Jobs)
	syncs, err := l.begin(ctx, c, options)
	if err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(syncs))
	var callbacks sync.Mutex
	var done, total int
	start := func(group *errgroup.Group, i int, s syncer.Sync) {
		s.Progress = func(more, finished int) {
			callbacks.Lock()
			defer callbacks.Unlock()
			total, done = total+more, done+finished
			if options.Progress != nil && total > 0 {
				options.Progress(done, total)
			}
		}
		group.Go(func() (err error) {
			outcomes[i], err = l.syncOne(ctx, s)
			if err == nil && options.Finished != nil {
				callbacks.Lock()
				defer callbacks.Unlock()
				options.Finished(outcomes[i])
			}
			return err
		})
	}
	// Platforms are made from what their members have stored.
	for _, platforms := range []bool{false, true} {
		var group errgroup.Group
		group.SetLimit(componentsAtOnce(options.Jobs))
		for i, s := range syncs {
			if s.Config.IsPlatform() == platforms {
				start(&group, i, s)
			}
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
	}
	return outcomes, l.end(ctx, c, syncs[0].Run, options)
}

// begin records the run and the policy, and returns a Sync for each chosen component.
func (l *Ledger) begin(ctx context.Context, c *Config, options SyncOptions) ([]syncer.Sync, error) {
	stored, err := l.store.Components(ctx)
	if err != nil {
		return nil, err
	}
	common := syncer.Sync{Store: l.store, Rater: analysis.NewRater(c.file.Rules), Now: time.Now(), File: c.file,
		Offline: options.Offline, Reread: options.Reread, AcceptLoss: options.AcceptLoss,
		Cores: make(chan struct{}, options.Jobs)}
	chosen := slices.Clone(options.Components)
	for _, name := range options.Components {
		component, _ := c.file.Component(name)
		chosen = append(chosen, component.Members()...)
	}
	var syncs []syncer.Sync
	err = l.store.Write(ctx, func(tx *store.Tx) {
		common.Run = tx.StartRun(cmp.Or(options.Command, "sync"), common.Now)
		tx.SetPolicy(c.policy())
		tx.SetDefaults(access.Defaults())
		for _, component := range c.file.Components {
			if len(chosen) == 0 || slices.Contains(chosen, component.Name) {
				s := common
				s.Config, s.Component = component, describe(component, stored)
				tx.SaveComponent(&s.Component)
				syncs = append(syncs, s)
			}
		}
	})
	return syncs, err
}

func describe(c config.Component, stored []store.Component) store.Component {
	component := store.Component{Name: c.Name, Location: c.Repo, WebURL: c.WebURL, Forge: c.Forge}
	if c.WebURL != "" {
		component.Forge = cmp.Or(c.Forge, "any")
	}
	if c.IsPlatform() {
		component.Location = "a platform of " + strings.Join(c.Members(), ", ")
	}
	if fetch.IsURL(c.Repo) {
		component.Location, component.WebURL = fetch.Redact(c.Repo), cmp.Or(c.WebURL, fetch.WebURL(c.Repo, c.Forge))
	}
	if i := slices.IndexFunc(stored, func(s store.Component) bool { return s.Name == c.Name }); i >= 0 {
		component.Baselined, component.Chart = stored[i].Baselined, stored[i].Chart
		if stored[i].Location == component.Location {
			component.Origin = stored[i].Origin
		}
	}
	return component
}

// syncOne takes its Sync by value, so that the component's caches end with it.
func (l *Ledger) syncOne(ctx context.Context, s syncer.Sync) (Outcome, error) {
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	failure := s.Do(ctx)
	outcome := Outcome{s.Config.Name, s.Releases, s.Read, s.Moved, s.Deleted, s.Advice, failure}
	if ctx.Err() != nil || errors.Is(failure, store.ErrWrite) {
		return outcome, cmp.Or(ctx.Err(), failure)
	}
	if s.Offline && failure == nil {
		return outcome, nil // it says nothing of whether the repository can be reached
	}
	var message string
	if failure != nil {
		message = failure.Error()
	}
	return outcome, l.store.Write(ctx, func(tx *store.Tx) { tx.RecordOutcome(s.Component.ID, s.Run, s.Read, message) })
}

func (l *Ledger) end(ctx context.Context, c *Config, run int64, options SyncOptions) error {
	var urls []string
	for _, component := range c.file.Components {
		if fetch.IsURL(component.Repo) {
			urls = append(urls, component.Repo)
		}
	}
	var pruneErr error
	if len(urls) > 0 && !options.Offline {
		pruneErr = fetch.Prune(c.file.Cache, urls, time.Now())
	}
	return errors.Join(l.store.Sweep(ctx), l.store.Write(ctx, func(tx *store.Tx) {
		tx.FinishRun(run, time.Now())
	}), pruneErr)
}
