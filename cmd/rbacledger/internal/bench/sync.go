package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/cmd/rbacledger/internal/fleet"
)

// syncAll makes the ledger that the reading steps use.
func (b *bench) syncAll(ctx context.Context) error {
	b.all = ledger{b.binary, cmp.Or(b.keep, filepath.Join(b.scratch, "all"))}
	if _, err := os.Stat(b.all.db()); err == nil {
		return fmt.Errorf("-keep: %s exists, so there would be no first sync", b.all.db())
	}
	if err := b.all.configure(b.repos); err != nil {
		return err
	}
	first := measure(b.all.command(ctx, "sync"))
	b.table.add(row{name: "First sync", cost: first, floor: b.totalFloor()})
	releases, err := b.all.describe(ctx, b.repos)
	if err != nil {
		return err
	}
	size := b.all.size()
	unchanged := measureBest(func() *exec.Cmd { return b.all.command(ctx, "sync") })
	b.table.add(row{name: "Unchanged sync", cost: unchanged, floor: b.totalFloor()})
	b.table.note("Database", fmt.Sprintf("%.1f KiB per release: %.1f MiB for %d",
		perRelease(size, releases), float64(size)/mebibyte, releases))
	return nil
}

func (b *bench) syncEachAlone(ctx context.Context) error {
	if b.generated() || len(b.repos) == 1 {
		return nil
	}
	for _, r := range b.repos {
		alone := ledger{b.binary, filepath.Join(b.scratch, "alone-"+r.name)}
		if err := alone.configure([]*repo{r}); err != nil {
			return err
		}
		first := measure(alone.command(ctx, "sync"))
		note := fmt.Sprintf("%d releases, %.1f KiB each; the floor is %.3f s",
			r.releases, perRelease(alone.size(), r.releases), r.floor.Seconds())
		b.table.add(row{"First sync of " + r.name, first, r.floor, note})
	}
	return nil
}

// syncNewTags measures a sync that finds one new release. A ledger that ever held the tag would have its content
// cached. So each given repository gets a fresh ledger, and a copy of the fleet's ledger gets one more component.
func (b *bench) syncNewTags(ctx context.Context) error {
	if !b.generated() {
		for _, r := range b.repos {
			if err := b.syncNewTag(ctx, ledger{b.binary, filepath.Join(b.scratch, "new-"+r.name)}, nil, r); err != nil {
				return err
			}
		}
		return nil
	}
	paths, err := fleet.Write(ctx, cmp.Or(b.dir, b.scratch), b.seed, len(b.repos)+1)
	if err != nil {
		return err
	}
	newcomer, err := openRepo(ctx, paths[len(b.repos)], b.scratch)
	if err != nil {
		return err
	}
	// A generated history ends in a stable release.
	latest, err := output(newcomer.git(ctx,
		"for-each-ref", "--count=1", "--sort=-creatordate", "--format=%(refname:strip=2)", "refs/tags"))
	if err != nil {
		return err
	}
	newcomer.latest = strings.TrimSpace(latest)
	copied := ledger{b.binary, filepath.Join(b.scratch, "new")}
	if err := b.all.copyTo(copied); err != nil {
		return err
	}
	return b.syncNewTag(ctx, copied, b.repos, newcomer)
}

func (b *bench) syncNewTag(ctx context.Context, in ledger, others []*repo, r *repo) error {
	if r.latest == "" || len(r.tags) < 2 {
		return nil
	}
	defer os.RemoveAll(in.dir)
	copied := &repo{name: r.name, path: filepath.Join(in.dir, "copy.git")}
	if err := os.CopyFS(filepath.Join(copied.path, "objects"), os.DirFS(r.objects)); err != nil {
		return err
	}
	repos := append(slices.Clip(others), copied)
	if err := cmp.Or(r.writeRefs(copied.path, r.latest), in.configure(repos)); err != nil {
		return err
	}
	c := measure(in.command(ctx, "sync"))
	if err := r.writeRefs(copied.path, ""); err != nil {
		return err
	}
	if c.err == nil {
		c = measure(in.command(ctx, "sync"))
	}
	measured := row{name: fmt.Sprintf("Sync of one new tag: %s %s", r.name, r.latest), cost: c, floor: r.floor}
	if len(others) > 0 {
		measured.floor = b.totalFloor()
		measured.note = fmt.Sprintf("beside %d unchanged components", len(others))
	}
	b.table.add(measured)
	return nil
}

func perRelease(bytes int64, releases int) (kibibytes float64) {
	return float64(bytes) / 1024 / float64(max(releases, 1))
}
