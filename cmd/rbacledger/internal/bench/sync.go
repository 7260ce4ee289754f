package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// round is a first sync and the floor just before it, since a shared machine's speed changes from minute to minute.
type round struct {
	floors []cost
	floor  row
	sync   cost
}

func (r round) ratio() float64 { return r.sync.cpu.Seconds() / r.floor.cpu.Seconds() }

// medianRound takes the higher of two in the middle, and lists the ratios of all if there are several.
func medianRound(rounds []round) (median round, note string) {
	slices.SortFunc(rounds, func(a, b round) int { return cmp.Compare(a.ratio(), b.ratio()) })
	if len(rounds) > 1 {
		note = "the median of"
		for _, r := range rounds {
			note += fmt.Sprintf(" %.1f", r.ratio())
		}
	}
	return rounds[len(rounds)/2], note
}

func (b *bench) measureRound(ctx context.Context) (r round, err error) {
	if r.floors, r.floor, err = b.floor(ctx); err != nil {
		return r, err
	}
	if err := errors.Join(os.RemoveAll(b.all.dir), b.all.configure("", b.repos...)); err != nil {
		return r, err
	}
	r.sync = measure(b.all.command(ctx, "sync"))
	return r, r.sync.err
}

// syncAll makes the ledger that the reading steps use.
func (b *bench) syncAll(ctx context.Context) (err error) {
	b.all = b.newLedger("all")
	rounds := make([]round, max(1, b.rounds))
	for i := range rounds {
		if rounds[i], err = b.measureRound(ctx); err != nil {
			return fmt.Errorf("the first sync: %w", err)
		}
	}
	median, note := medianRound(rounds)
	for i, r := range b.repos {
		r.floor = median.floors[i].cpu
	}
	b.table.add(median.floor)
	b.table.add(row{"First sync", median.sync, median.floor.cpu, note})
	releases, err := b.all.describe(ctx, b.repos)
	if err != nil {
		return err
	}
	size := b.all.size()
	b.table.note("Database", fmt.Sprintf("%.1f KiB per release: %.1f MiB for %d",
		perRelease(size, releases), float64(size)/mebibyte, releases))
	return nil
}

func (b *bench) syncEachAlone(ctx context.Context) error {
	if b.generated() || len(b.repos) == 1 {
		return nil
	}
	for _, r := range b.repos {
		if err := b.syncAlone(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

// syncFurther measures the repositories of -also.
func (b *bench) syncFurther(ctx context.Context) error {
	for _, argument := range b.also {
		path, filter, _ := strings.Cut(argument, "=")
		path, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		if err := b.syncAlone(ctx, &repo{name: nameOf(path), path: path, filter: filter}); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) syncAlone(ctx context.Context, r *repo) error {
	alone := b.newLedger("alone")
	defer os.RemoveAll(alone.dir)
	if err := alone.configure("", r); err != nil {
		return err
	}
	first := measure(alone.command(ctx, "sync"))
	releases, err := alone.count(ctx, "releases")
	first.err = cmp.Or(first.err, err)
	note := fmt.Sprintf("%d releases, %.1f KiB each", releases, perRelease(alone.size(), releases))
	if r.filter != "" {
		note += ", with tags `" + r.filter + "`"
	}
	b.table.add(row{"First sync of " + r.name, first, r.floor, note})
	return nil
}

func (b *bench) scan(ctx context.Context) error {
	for _, input := range b.scans {
		c := measureBest(func() *exec.Cmd { return exec.CommandContext(ctx, b.binary, "scan", input) })
		b.table.add(row{name: "`scan " + filepath.Base(input) + "`", cost: c})
	}
	return nil
}

func perRelease(bytes int64, releases int) (kibibytes float64) {
	return float64(bytes) / 1024 / float64(max(releases, 1))
}
