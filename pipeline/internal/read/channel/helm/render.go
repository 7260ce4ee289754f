package helm

import (
	"context"
	"encoding/hex"
	"errors"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

// maxOverLimit is how many templates may each run into a limit before the whole chart is given up.
const maxOverLimit = 2

// These are about the bytes in memory of a render or its options, and of an entry of a listing or a survey.
const resultSize, entrySize = 64 << 10, 128

// errDoNotCache goes with a result that is usable but must not be remembered: the next sync may do better.
var errDoNotCache = errors.New("the result may not last")

// render returns a copy of the chart's result that has the repository's paths.
func (l listing) render(ctx context.Context, release *channel.Release, s settings) (output, error) {
	if len(l.entries) == 1 && l.entries[0].err != nil {
		e := l.entries[0]
		return onlyGap(channel.Unreadable(path.Join(l.path, e.name), e.hash, e.err)), nil
	}
	var out output
	key := memo.NewKey("helm render", s.key(), string(l.hash[:]))
	stored, err := memo.Do(release.Cache, key, func() (_ output, err error) {
		out, err = l.compute(ctx, release, s)
		return out, err
	})
	if err == nil {
		release.Cache.Expire(key, resultSize)
		out = stored
	} else if !errors.Is(err, errDoNotCache) {
		return output{}, err
	}
	out.Assumed = slices.Concat(out.Assumed, l.notes)
	return out.relocated(l.inRepository), nil
}

func (l listing) compute(ctx context.Context, release *channel.Release, s settings) (output, error) {
	files, err := l.read(release, s)
	if err != nil {
		return l.failed(err), nil
	}
	if !l.packaged && !worthRendering(files, s) {
		return definitionsOnly(files), nil
	}
	// Charts that differ only in what was not read, such as schemas and manuals, share a render.
	parts := []string{"helm input", s.key()}
	incomplete := false
	for _, f := range files {
		parts = append(parts, f.Name, f.Hash.String())
		if f.Gap != nil {
			parts = append(parts, f.Gap.Reason, f.Gap.Content)
			incomplete = incomplete || f.Gap.Missing
		}
	}
	key := memo.NewKey(parts...)
	defer release.Cache.Expire(key, resultSize)
	out, err := memo.Transient(release.Cache, key, func() (output, error) {
		return l.call(ctx, input{Settings: s, Files: files, Packaged: l.packaged, OverLimit: map[string]string{}})
	})
	if failure, stalled := errors.AsType[*sandbox.Failure](err); stalled {
		return l.failed(failure), errDoNotCache
	} else if err == nil && incomplete {
		err = errDoNotCache
	}
	return out, err
}

// call tries again to see which template runs into a limit, and then without it. The only failure that it returns is a
// stall.
func (l listing) call(ctx context.Context, in input) (output, error) {
	for {
		out, err := send(ctx, in)
		failure, failed := errors.AsType[*sandbox.Failure](err)
		if !failed || failure.Kind == sandbox.Stalled {
			return out, err
		}
		if !in.Steps && failure.Kind != sandbox.Refused {
			in.Steps = true
			continue
		}
		if failure.Step == "" || len(in.OverLimit) == maxOverLimit {
			return l.failed(failure), nil
		}
		in.OverLimit[failure.Step] = failure.Message
	}
}

func (s settings) key() string { return version + memo.KeyOf(s).String() }

func (l listing) failed(cause error) output {
	reason := "the chart cannot be rendered: " + oneLine(cause.Error())
	return onlyGap(rbac.Gap{Reason: reason, Content: hex.EncodeToString(l.hash[:])})
}

func onlyGap(gap rbac.Gap) output { return output{Shipped: rbac.Objects{Gaps: []rbac.Gap{gap}}} }
