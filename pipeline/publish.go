package pipeline

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
)

// The publish key of a config, with absolute paths and its defaults filled in. The config's reference describes the
// fields.
type (
	// Publishing is all that a run writes.
	Publishing = config.Publish
	// PublishedReport is an entry under reports.
	PublishedReport = config.Report
	// PublishedDiffs is the key diffs.
	PublishedDiffs = config.Diffs
	// PublishedPage is an entry under pages.
	PublishedPage = config.Page
)

// Publishing returns what the config asks a run to write.
func (c *Config) Publishing() Publishing { return c.file.Publish }

// PublishDiffs calls write for each release that MarkTold queued. One for which it fails stays queued.
func (l *Ledger) PublishDiffs(ctx context.Context, write func(Release) error) error {
	queued, err := l.store.QueuedDiffs(ctx)
	failures := []error{err}
	for _, diff := range queued {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err = write(Release(diff)); err == nil {
			err = l.store.Write(ctx, func(tx *store.Tx) { tx.DequeueDiff(diff) })
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// PublishSite calls build, and tells it whether the releases, the config and the program's version are still those of
// its last success. That spares a night without news the cost of a whole site.
func (l *Ledger) PublishSite(ctx context.Context, c *Config, version string, build func(unchanged bool) error) error {
	settings, err := json.Marshal(c.file)
	if err != nil {
		return err
	}
	now, published, err := l.store.Fingerprints(ctx, version+string(settings))
	if err != nil {
		return err
	}
	if err := build(now == published); err != nil {
		return err
	}
	return l.store.Write(ctx, func(tx *store.Tx) { tx.SetSite(now) })
}

// CopyTo writes a compact copy of the database to an empty or new file. The copy opens in a read-only folder.
func (l *Ledger) CopyTo(ctx context.Context, path string) error { return l.store.CopyTo(ctx, path) }
