package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/rbacledger/rbacledger/pipeline"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// showProgress makes a sync print a line for each component, and a progress bar on a terminal. finish clears the bar.
func showProgress(w io.Writer, options *pipeline.SyncOptions) (finish func()) {
	visible := isTerminal(w)
	// The total is one too high, or the bar would fill up and end before later components are counted.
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
	line := fmt.Sprintf("%s: %s, %d read", o.Component, plural.Count(o.Releases, "release"), o.Read)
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

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}
