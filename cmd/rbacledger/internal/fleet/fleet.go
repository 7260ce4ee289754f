// Package fleet generates git repositories that look and change like a fleet of operators, to measure against.
package fleet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// UsualSize is the number of components of the usual fleet, which has 2,500 releases.
const UsualSize = 40

// edition is part of every folder's name. Raise it when a seed starts to give other commits, so that cached
// repositories are not reused.
const edition = 1

// releaseCounts is used round-robin. Each row adds up to 250, so releases grow in step with components.
var releaseCounts = []int{
	25, 45, 70, 110,
	150, 58, 30, 12,
	8, 180, 20, 42,
	65, 90, 40, 55,
	15, 5, 220, 10,
}

// Write makes sure that dir has the first size components of a seed's fleet, and returns their bare repositories.
// A component depends only on the seed and its number, so a larger fleet adds to a smaller one.
func Write(ctx context.Context, dir string, seed uint64, size int) ([]string, error) {
	dir = filepath.Join(dir, fmt.Sprintf("edition%d-seed%d", edition, seed))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	repos := make([]string, size)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for number := range size {
		p := newProject(seed, number)
		repo := filepath.Join(dir, p.name+".git")
		repos[number] = repo
		group.Go(func() error {
			if _, err := os.Stat(repo); err == nil || ctx.Err() != nil {
				return ctx.Err()
			}
			return writeAtomically(p, repo)
		})
	}
	return repos, group.Wait()
}

// writeAtomically never leaves a partial repository, which a later run would take as complete.
func writeAtomically(p *project, repo string) error {
	scratch, err := os.MkdirTemp(filepath.Dir(repo), "unfinished-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := p.write(scratch); err != nil {
		return err
	}
	return os.Rename(scratch, repo)
}
