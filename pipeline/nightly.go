package pipeline

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
	"github.com/rbacledger/rbacledger/scheduler"
)

// mostRefusals lets a digest pass one that the receiver will never take, without trying a long queue on a dead receiver.
const mostRefusals = 2

// The publish key of a config, with absolute paths and its defaults filled in. The config's reference describes the fields.
type (
	// Publishing is all that a run writes.
	Publishing = config.Publish
	// PublishedReport is an entry under reports.
	PublishedReport = config.Report
)

// Told is a digest that has been shown.
type Told struct {
	// LastEvent is the highest event_id that it covers.
	LastEvent int64
	// Notices replace the rows of the view notices.
	Notices []Notice
	// Title, Text and JSON are what the webhook gets. A digest without news leaves them empty.
	Title, Text, JSON string
}

// Notice is a row of the view notices.
type Notice struct {
	Component, Kind, Detail string
}

// Publishing returns what the config asks a run to write.
func (c *Config) Publishing() Publishing { return c.file.Publish }

// Schedule returns the configured schedule. Its error is an ErrUsage.
func (c *Config) Schedule() (scheduler.Schedule, error) {
	if c.file.Schedule == "" {
		return scheduler.Schedule{}, usageError{fmt.Errorf(`%s: there is no schedule; add one such as schedule: "17 3 * * *"`, c.path)}
	}
	return scheduler.Parse(c.file.Schedule, c.file.Timezone)
}

// LastRun returns when the last sync began that had this SyncOptions.Command and finished, or the zero time.
func LastRun(ctx context.Context, db *sql.DB, command string) (time.Time, error) {
	return store.LastRun(ctx, db, command)
}

// MarkTold keeps a digest's news out of later ones. In the same transaction it queues what the config wants done with
// them, for Notify and PublishDiffs, so that no kill or failure can lose either.
func (l *Ledger) MarkTold(ctx context.Context, c *Config, told Told) error {
	return l.store.Write(ctx, func(tx *store.Tx) {
		if c.file.Publish.Diffs != nil {
			tx.OweDiffs(told.LastEvent)
		}
		tx.MarkReported(told.LastEvent)
		for _, notice := range told.Notices {
			tx.AddNotice(notice.Component, notice.Kind, notice.Detail)
		}
		if c.file.Notify != nil && told.JSON != "" {
			tx.Enqueue(store.Message{Title: told.Title, Text: told.Text, JSON: told.JSON})
		}
	})
}

// Notify posts the queued digests to the configured webhook, oldest first. Those that it does not take stay queued.
func (l *Ledger) Notify(ctx context.Context, c *Config) error {
	notify := c.file.Notify
	if notify == nil {
		return nil
	}
	hook := scheduler.Webhook{URL: os.Getenv(notify.URLEnv), Timeout: notify.Timeout, Retries: *notify.Retries}
	if hook.URL == "" {
		return fmt.Errorf("webhook: the variable %s is empty; digests are kept until it holds the URL", notify.URLEnv)
	}
	queue, err := l.store.Outbox(ctx)
	if err != nil {
		return err
	}
	var refusals []error
	left := len(queue)
	for _, message := range queue {
		if notify.Format == "slack" {
			err = hook.PostSlack(ctx, message.Title, strings.Split(message.Text, "\n"))
		} else {
			err = hook.PostJSON(ctx, json.RawMessage(message.JSON))
		}
		if err == nil {
			left--
			if err := l.store.Write(ctx, func(tx *store.Tx) { tx.Dequeue(message.ID) }); err != nil {
				return err
			}
		} else if refusals = append(refusals, err); len(refusals) == mostRefusals {
			break
		}
	}
	if left > 0 {
		return fmt.Errorf("%w; digests kept for the next run: %d", refusals[0], left)
	}
	return nil
}

// PublishDiffs calls write for each release that MarkTold queued. One for which it fails stays queued.
func (l *Ledger) PublishDiffs(ctx context.Context, write func(Release) error) error {
	owed, err := l.store.OwedDiffs(ctx)
	failures := []error{err}
	for _, diff := range owed {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err = write(Release(diff)); err == nil {
			err = l.store.Write(ctx, func(tx *store.Tx) { tx.SettleDiff(diff) })
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// PublishSite calls build, and tells it whether the releases, the config and the program's version are still those of its
// last success. That spares a night without news the cost of a whole site.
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
