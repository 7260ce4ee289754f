package blame

import (
	"bytes"
	"errors"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/gitrepo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// maxUnreadable bounds the commits that one search steps over.
const maxUnreadable = 12

// state is what a commit says of the change that is sought.
type state int

const (
	before state = iota
	after
	unreadable
)

// How likely a commit is to be the one, by what it does to the files that state the permission.
const (
	untouched = iota
	touched
	namesChanged // it changes how often they name the resource, as git log -S finds
)

var (
	errNotAtEnd   = errors.New("the tag's files do not show it under today's settings; run `rbacledger sync`, with the config at hand")
	errAtStart    = errors.New("it was so before the two tags parted, or lies in a bundle that only one of their versions ships")
	errUnreadable = errors.New("too many commits between the two tags cannot be read")
)

// search looks for the commit at which the state turns from before to after. Reading a commit is costly, so it tries
// the likely ones first. That only sets the order: the answer is always a commit that was read, with its parent.
type search struct {
	commit  func(hash string) (gitrepo.Commit, error)
	stateAt func(gitrepo.Commit) (state, error)
	paths   []string
	word    []byte
	skipped int
}

// turn is a commit in the state after, and the nearest readable one before it.
type turn struct{ from, to gitrepo.Commit }

// between searches what tip has and base lacks. tip is taken to be in the state after.
func (s *search) between(base, tip string) (turn, error) {
	chain, err := s.firstParents(base, tip)
	if err != nil {
		return turn{}, err
	}
	found, err := s.bisect(chain)
	if err != nil {
		return turn{}, err
	}
	// A merge is the answer only if none of the branches that it merges has a better one.
	for _, parent := range found.to.Parents[1:] {
		merged, err := s.commit(parent)
		if err != nil {
			return turn{}, err
		}
		if now, err := s.stateAt(merged); err != nil {
			return turn{}, err
		} else if now != after {
			continue
		}
		inner, err := s.between(found.to.Parents[0], parent)
		if !errors.Is(err, errAtStart) && !errors.Is(err, errUnreadable) {
			return inner, err
		}
	}
	return found, nil
}

// firstParents returns the line of tip, oldest first, from the last commit that base also descends from.
func (s *search) firstParents(base, tip string) ([]gitrepo.Commit, error) {
	shared := map[string]bool{base: true}
	for queue := []string{base}; len(queue) > 0; queue = queue[1:] {
		c, err := s.commit(queue[0])
		if err != nil && !errors.Is(err, tree.ErrMissing) { // a shallow clone may still have all that is needed
			return nil, err
		}
		for _, parent := range c.Parents {
			if !shared[parent] {
				shared[parent], queue = true, append(queue, parent)
			}
		}
	}
	var chain []gitrepo.Commit
	for hash := tip; ; {
		c, err := s.commit(hash)
		if err != nil {
			return nil, err
		}
		chain = append(chain, c)
		if shared[hash] || len(c.Parents) == 0 {
			slices.Reverse(chain)
			return chain, nil
		}
		hash = c.Parents[0]
	}
}

func (s *search) bisect(chain []gitrepo.Commit) (turn, error) {
	// A likely commit and its parent are equally worth reading.
	worth := make([]int, len(chain))
	for i := 1; i < len(chain); i++ {
		worth[i] = s.likelihood(chain[i-1].Tree, chain[i].Tree)
		worth[i-1] = max(worth[i-1], worth[i])
	}
	low, high := 0, len(chain)-1
	for {
		next := mostWorthwhile(worth, low, high)
		if next < 0 {
			return s.confirm(chain[low], chain[high])
		}
		switch now, err := s.stateAt(chain[next]); {
		case err != nil:
			return turn{}, err
		case now == before:
			low = next
		case now == after:
			high = next
		case s.skipped == maxUnreadable:
			return turn{}, errUnreadable
		default:
			worth[next], s.skipped = -1, s.skipped+1
		}
	}
}

// confirm matters at the two ends of a chain, whose states were only assumed.
func (s *search) confirm(from, to gitrepo.Commit) (turn, error) {
	if now, err := s.stateAt(to); err != nil {
		return turn{}, err
	} else if now != after {
		return turn{}, errNotAtEnd
	}
	if was, err := s.stateAt(from); err != nil {
		return turn{}, err
	} else if was == after {
		return turn{}, errAtStart
	}
	return turn{from, to}, nil
}

// mostWorthwhile returns the middle one of the best indexes strictly between low and high, or -1.
func mostWorthwhile(worth []int, low, high int) int {
	for level := namesChanged; level >= untouched; level-- {
		var indexes []int
		for i := low + 1; i < high; i++ {
			if worth[i] == level {
				indexes = append(indexes, i)
			}
		}
		if len(indexes) > 0 {
			return indexes[len(indexes)/2]
		}
	}
	return -1
}

// likelihood takes a file that is absent or unreadable for an empty one.
func (s *search) likelihood(parent, child tree.Tree) int {
	level := untouched
	for _, path := range s.paths {
		was, _, _ := parent.Lookup(path)
		now, _, _ := child.Lookup(path)
		if was.Hash == now.Hash {
			continue
		}
		level = touched
		earlier, _ := parent.ReadText(path)
		later, _ := child.ReadText(path)
		if bytes.Count(earlier, s.word) != bytes.Count(later, s.word) {
			return namesChanged
		}
	}
	return level
}
