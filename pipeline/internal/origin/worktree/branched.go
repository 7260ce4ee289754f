package worktree

import (
	"context"
	"errors"

	"github.com/rbacledger/rbacledger/pipeline/internal/release"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// defaultBranches are tried in order for the branch that releases are cut from.
var defaultBranches = []string{"refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master",
	"refs/heads/main", "refs/heads/master"}

// ancestry walks commits, each once.
type ancestry struct {
	*Checkout
	// forks has, for each commit seen, the depth of the last commit that it shares with the start. Depth counts the
	// commits of the longest line back to a root, so unlike a date it cannot put a commit before its parent.
	forks map[string]fork
}

type fork struct {
	depth int
	// ahead marks a commit that has some of the default branch which the start lacks.
	ahead bool
}

// lastBranched returns the index of the stable release that branched from a commit's history last, or -1. Of several
// that branched at one commit it is the highest. None is lower than the highest that the commit descends from, and
// none is of the commit's future: cut from the default branch after the commit left that, or descended from the commit
// other than by a branch cut from the default branch right there.
func (c *Checkout) lastBranched(ctx context.Context, start string, releases []release.Placed) (int, error) {
	best, err := c.highestBelow(ctx, start, releases)
	if err != nil || start == "" {
		return best, err
	}
	var candidates []int
	for i, r := range releases {
		if i >= best && !r.Prerelease && r.Family == releases[len(releases)-1].Family {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 || candidates[len(candidates)-1] == best {
		return best, nil
	}
	a := ancestry{c, map[string]fork{}}
	onDefault, err := a.survey(ctx, start)
	if err != nil {
		return -1, err
	}
	deepest := 1
	for _, i := range candidates {
		if err := a.walk(ctx, releases[i].Commit, func(inherited fork) fork { return inherited }); err != nil {
			return -1, err
		}
		at := a.forks[releases[i].Commit]
		if !at.ahead && at.depth >= deepest && (onDefault || at.depth < a.forks[start].depth) {
			best, deepest = i, at.depth
		}
		if releases[i].Commit == start {
			return i, nil
		}
	}
	return best, nil
}

// survey gives the start's history its depths, and marks what the default branch has beyond it. It reports whether
// that branch contains the start.
func (a ancestry) survey(ctx context.Context, start string) (onDefault bool, err error) {
	if err := a.walk(ctx, start, func(inherited fork) fork { return fork{depth: inherited.depth + 1} }); err != nil {
		return false, err
	}
	for _, name := range defaultBranches {
		if branch, err := a.repo.Resolve(name); err == nil {
			err := a.walk(ctx, branch.Object, func(inherited fork) fork { return fork{inherited.depth, true} })
			return a.forks[branch.Object].depth == a.forks[start].depth, err
		}
	}
	return false, nil
}

// walk visits the unseen ancestors of a commit, parents first. mark gets the most that any parent has.
func (a ancestry) walk(ctx context.Context, start string, mark func(inherited fork) fork) error {
	parents := map[string][]string{}
	for stack := []string{start}; len(stack) > 0 && ctx.Err() == nil; {
		hash := stack[len(stack)-1]
		if _, isOpen := parents[hash]; !isOpen && !a.has(hash) {
			commit, err := a.repo.Commit(hash)
			if err != nil && (!errors.Is(err, tree.ErrMissing) || !a.repo.Shallow()) {
				return err
			}
			parents[hash], stack = commit.Parents, append(stack, commit.Parents...)
			continue
		}
		stack = stack[:len(stack)-1]
		if a.has(hash) {
			continue
		}
		var inherited fork
		for _, parent := range parents[hash] {
			inherited = fork{max(inherited.depth, a.forks[parent].depth), inherited.ahead || a.forks[parent].ahead}
		}
		a.forks[hash] = mark(inherited)
	}
	return ctx.Err()
}

func (a ancestry) has(hash string) bool {
	_, seen := a.forks[hash]
	return seen
}
