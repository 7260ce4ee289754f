package pipeline

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/store"
	"github.com/rbacledger/rbacledger/scheduler"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// Schedule returns the configured schedule. Its error is an ErrUsage.
func (c *Config) Schedule() (scheduler.Schedule, error) {
	if c.file.Schedule == "" {
		return scheduler.Schedule{}, suggest.Usage(fmt.Errorf(`%s: there is no schedule; add one such as schedule: "17 3 * * *"`, c.path))
	}
	return scheduler.Parse(c.file.Schedule, c.file.Timezone)
}

// LastRun returns when the last sync began that had this SyncOptions.Command and finished, or the zero time.
func LastRun(ctx context.Context, db *sql.DB, command string) (time.Time, error) {
	return store.LastRun(ctx, db, command)
}
