package kustomize

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

const maxReasonLength = 400

var (
	// attempts are tried in order until one builds. They go from the smallest input to the fullest. The last leaves out
	// the workloads, so that a broken one does not hide the roles.
	attempts = []attempt{
		{access: outlines, workloads: outlines},
		{access: outlines, workloads: outlines, skipOrphanPatches: true},
		{access: everything, workloads: everything, skipOrphanPatches: true},
		{access: outlines, workloads: nothing, skipOrphanPatches: true},
	}

	inputPath  = regexp.MustCompile(`(?:\.\.)?[/\\]input-(\d+)-(?:[/\\]` + inputFileName + `)?`)
	errorChain = regexp.MustCompile(`(?s)^.*recursed accumulation of path '[^']*': `)
)

// outcome is a build as it is stored.
type outcome struct {
	Objects []builtObject `json:",omitempty"`
	Failure string        `json:",omitempty"`
	// OverLimit says that another attempt would only cost the same again.
	OverLimit bool `json:",omitempty"`
}

// build returns the root's objects, or sets s.fatal.
func (s *scope) build(ctx context.Context) (rbac.Objects, error) {
	var p projection
	var result outcome
	for _, a := range append(s.optionalAttempts(), attempts...) {
		p = s.project(a)
		if !slices.ContainsFunc(p.origins, func(o origin) bool { return isOfInterest(o.kind) }) {
			return rbac.Objects{}, nil
		}
		var err error
		if result, err = p.run(ctx, s.release.Cache); err != nil {
			return rbac.Objects{}, err
		}
		if a.optional && (result.Failure != "" || len(p.unread) > 0) {
			continue
		}
		if result.Failure == "" {
			if a.workloads == nothing {
				const text = "no workloads: the root builds only without them"
				s.notes = append(s.notes, rbac.Note{Kind: rbac.Assumed, At: s.root.at(0), Text: text})
			}
			for _, gap := range p.unread {
				s.addGap(gap)
				s.changingGaps[gap] = true
			}
			return p.trace(result.Objects, s.root.at(0)), nil
		}
		if result.OverLimit {
			break
		}
	}
	s.fatal = new(p.failureGap(s.root, result.Failure))
	return rbac.Objects{}, nil
}

func (p projection) run(ctx context.Context, cache *memo.Cache) (outcome, error) {
	key := memo.NewKey(append([]string{"kustomize build", version}, p.input...)...)
	result, err := memo.Do(cache, key, func() (outcome, error) {
		objects, err := Job.Call(ctx, p.input)
		if failure, ok := errors.AsType[*sandbox.Failure](err); ok && failure.Kind != sandbox.Stalled {
			overLimit := failure.Kind != sandbox.Refused && failure.Kind != sandbox.Crashed
			return outcome{Failure: failure.Message, OverLimit: overLimit}, nil
		}
		return outcome{Objects: objects}, err
	})
	// A stall may be the machine's fault, so it is not remembered.
	if failure, ok := errors.AsType[*sandbox.Failure](err); ok {
		return outcome{Failure: failure.Message, OverLimit: true}, nil
	}
	return result, err
}

// failureGap has the hash of all that the build would have read, including the rules that bypass it.
func (p projection) failureGap(root *layer, failure string) rbac.Gap {
	parts := slices.Clone(p.input)
	for _, o := range p.origins {
		parts = append(parts, o.body().outline)
	}
	reason := "kustomize cannot build this folder: " + p.explain(failure)
	return rbac.Gap{At: root.at(0), Content: hashOf(parts), Reason: reason}
}

// explain cuts kustomize's error down to its cause, with the repository's paths in it.
func (p projection) explain(failure string) string {
	cause := inputPath.ReplaceAllStringFunc(errorChain.ReplaceAllString(failure, ""), func(name string) string {
		if i, err := strconv.Atoi(inputPath.FindStringSubmatch(name)[1]); err == nil && i < len(p.realPaths) {
			return p.realPaths[i]
		}
		return name
	})
	cause = strings.Join(strings.Fields(cause), " ")
	if len(cause) > maxReasonLength {
		return strings.ToValidUTF8(cause[:maxReasonLength], "") + "..."
	}
	return cause
}
