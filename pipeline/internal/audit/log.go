// Package audit holds a release's permissions against the requests in Kubernetes audit logs.
package audit

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"strings"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/cluster"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
	"github.com/rbacledger/rbacledger/schema/plural"
)

const (
	// maxLine is over the two objects of 3 MiB that an event can quote.
	maxLine = 8 << 20
	// maxOpen bounds the requests that wait for their other stage, which a policy may never log.
	maxOpen = 100_000
)

// Log reads events in any order, in bounded memory, and keeps what is known of the whole.
type Log struct {
	// count takes each request once.
	count func(*event)
	// events has the requests of everyone, and early the RequestReceived stages.
	events, early int64
	first, last   time.Time
	broken        int64
	// problems has the first broken line of each file, and the files that end too soon.
	problems []string
	// empty has the files without a line, as rotation leaves them.
	empty []string
	// open has the long requests of which one stage was seen.
	open map[uint64]struct{}
	seed maphash.Seed
}

func newLog(count func(*event)) *Log {
	return &Log{count: count, open: map[uint64]struct{}{}, seed: maphash.MakeSeed()}
}

// Read reads one file. A broken line is counted and skipped, and a file with lines but no events is an error.
func (l *Log) Read(ctx context.Context, file cluster.File) error {
	text, err := file.Text()
	if err != nil {
		return err
	}
	reader := bufio.NewReaderSize(text, 64<<10)
	events, early, broken := l.events, l.early, l.broken
	var line []byte
	for number := 1; err == nil; number++ {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		line, err = readLine(reader, line[:0])
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if cause := l.line(line); cause != "" {
			if l.broken == broken {
				l.problems = append(l.problems, fmt.Sprintf("%s:%d: %s", file.Name, number, cause))
			}
			l.broken++
		}
	}
	switch {
	case !errors.Is(err, io.EOF) && (l.events == events || !errors.Is(err, io.ErrUnexpectedEOF)):
		return file.Failed(err)
	case !errors.Is(err, io.EOF):
		l.problems = append(l.problems, file.Name+" is cut short; what precedes the cut was read")
	case l.events > events, l.early > early:
	case l.broken > broken:
		return fmt.Errorf("%s has no audit events, which are JSON objects, one on each line as `jq -c` writes them (%s)",
			file.Name, l.problems[len(l.problems)-1])
	default:
		l.empty = append(l.empty, file.Name)
	}
	return nil
}

// check fails if all files together have no request that was decided.
func (l *Log) check() error {
	switch {
	case l.events > 0:
		return nil
	case l.early > 0:
		return errors.New("the log has only the RequestReceived stage, which does not say whether a request was allowed")
	case len(l.empty) == 1:
		return fmt.Errorf("%s has no audit events: it is empty", l.empty[0])
	}
	return fmt.Errorf("the log has no audit events: %s are empty", cluster.SomeOf(l.empty))
}

// readLine appends the next line to line, but not much more of it than maxLine.
func readLine(reader *bufio.Reader, line []byte) ([]byte, error) {
	for {
		part, err := reader.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// line returns why a line holds no event, or "". It skips what log tools put before the object, such as a node's name.
func (l *Log) line(line []byte) string {
	if len(line) > maxLine {
		return fmt.Sprintf("the line is over the limit of %d MiB", maxLine>>20)
	}
	var e struct {
		event
		// Items are those of an EventList, which a webhook receives.
		Items []event `json:"items"`
	}
	if err := json.Unmarshal(line[max(0, bytes.IndexByte(line, '{')):], &e); err != nil {
		return whyBroken(line, err)
	}
	cause := "the line is not an audit event"
	for _, item := range append(e.Items, e.event) {
		if item.Verb != "" && (item.Stage != "" || item.User.Username != "") {
			l.add(&item)
			cause = ""
		}
	}
	return cause
}

func whyBroken(line []byte, err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Sprintf("the field %q has a value of the wrong type", strings.TrimPrefix(wrong.Field, "event."))
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok {
		return "a time is not written as in 2030-12-31T23:59:59Z"
	}
	if yamltext.HasNUL(line) {
		return "the line has NUL bytes; if the file is UTF-16 without a byte order mark, save it as UTF-8"
	}
	return "the line is not a whole JSON object"
}

// add counts a request at the first of its stages that comes after the authorizer's decision.
func (l *Log) add(e *event) {
	for _, at := range []time.Time{e.time(), e.StageTimestamp} {
		if !at.IsZero() && (l.first.IsZero() || at.Before(l.first)) {
			l.first = at
		}
		if at.After(l.last) {
			l.last = at
		}
	}
	if e.Stage == stageReceived {
		l.early++
		return
	}
	if e.AuditID != "" && e.mayRunLong() {
		id := maphash.String(l.seed, e.AuditID)
		if _, counted := l.open[id]; counted {
			delete(l.open, id)
			return
		}
		if len(l.open) == maxOpen {
			clear(l.open)
		}
		l.open[id] = struct{}{}
	}
	l.events++
	l.count(e)
}

// notes says how long the log runs, and what was skipped.
func (l *Log) notes() []string {
	span := "has no times"
	if !l.first.IsZero() {
		span = fmt.Sprintf("runs for %s, from %s to %s,", spellDuration(l.last.Sub(l.first)),
			l.first.UTC().Format(time.RFC3339), l.last.UTC().Format(time.RFC3339))
	}
	notes := []string{fmt.Sprintf("the log %s and has %s", span, plural.Count(l.events, "request"))}
	if l.broken > 0 {
		notes = append(notes, "skipped "+plural.Count(l.broken, "broken line"))
	}
	if len(l.empty) > 0 {
		notes = append(notes, "skipped as empty: "+cluster.SomeOf(l.empty))
	}
	return append(notes, l.problems...)
}

func spellDuration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return plural.Count(d/day, "day")
	case d >= 2*time.Hour:
		return plural.Count(d/time.Hour, "hour")
	case d >= 2*time.Minute:
		return plural.Count(d/time.Minute, "minute")
	}
	return plural.Count(d/time.Second, "second")
}
