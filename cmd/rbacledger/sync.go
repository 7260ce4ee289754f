package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rbacledger/rbacledger/pipeline"
)

func (a *app) syncCommand() *cobra.Command {
	var options pipeline.SyncOptions
	cmd := &cobra.Command{
		Use:   "sync [COMPONENT...]",
		Short: "Fetch the components and read the releases that are new",
		Long: `Fetch the components and read the releases that are new. A component that fails stops no other, keeps what
is stored of it, and makes the exit code 4. Gaps do not change the exit code.`,
		Example: "  rbacledger sync\n  rbacledger sync orchard\n  rbacledger sync --offline",
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Components = args
			return a.sync(cmd.Context(), options)
		},
	}
	cmd.Flags().BoolVar(&options.Offline, "offline", false, "touch no repository; only apply the config's risks and accept lists")
	cmd.Flags().BoolVar(&options.Reread, "reread", false, "read every release again from its files")
	return cmd
}

func (a *app) sync(ctx context.Context, options pipeline.SyncOptions) error {
	config, err := pipeline.LoadConfig(a.configPath)
	if err != nil {
		return err
	}
	if err := config.Select(options.Components); err != nil {
		return err
	}
	return a.write(ctx, func(ledger *pipeline.Ledger) error {
		defer showProgress(a.stderr, &options)()
		outcomes, err := ledger.Sync(ctx, config, options)
		if err != nil {
			return err
		}
		return failures(outcomes)
	})
}

// showProgress makes a sync print a line for each component, below a bar on a terminal. It returns what takes the bar away.
func showProgress(w io.Writer, options *pipeline.SyncOptions) (finish func()) {
	file, isFile := w.(*os.File)
	visible := isFile && term.IsTerminal(int(file.Fd()))
	// The bar's total is one ahead, since a full bar would finish while later components have yet to be counted.
	bar := progressbar.NewOptions(1, progressbar.OptionSetWriter(w), progressbar.OptionSetVisibility(visible),
		progressbar.OptionSetDescription("Fetching"), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionSetPredictTime(false), progressbar.OptionThrottle(80*time.Millisecond))
	finish = func() {
		if visible {
			_ = bar.Clear()
		}
	}
	options.Progress = func(done, total int) {
		if visible {
			bar.ChangeMax(total + 1)
			bar.Describe(fmt.Sprintf("Reading releases %d/%d", done, total))
			_ = bar.Set(done)
		}
	}
	options.Finished = func(outcome pipeline.Outcome) {
		finish()
		fmt.Fprintln(w, printable(describeOutcome(outcome)))
	}
	return finish
}

func describeOutcome(o pipeline.Outcome) string {
	if o.Err != nil {
		return fmt.Sprintf("%s: failed: %v", o.Component, o.Err)
	}
	line := fmt.Sprintf("%s: %d releases, %d read", o.Component, o.Releases, o.Read)
	if o.Moved > 0 {
		line += fmt.Sprintf(", %d moved", o.Moved)
	}
	if o.Deleted > 0 {
		line += fmt.Sprintf(", %d deleted", o.Deleted)
	}
	for _, advice := range o.Advice {
		line += "\n  " + advice
	}
	return line
}

// failures returns the error for exit code 4, or nil.
func failures(outcomes []pipeline.Outcome) error {
	var failed []string
	for _, outcome := range outcomes {
		if outcome.Err != nil {
			failed = append(failed, outcome.Component)
		}
	}
	if len(failed) == 0 {
		return nil
	}
	return &exitError{exitPartial, fmt.Errorf("%d of %d components failed: %s", len(failed), len(outcomes), strings.Join(failed, ", "))}
}
