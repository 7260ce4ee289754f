package kustomize

import (
	"context"
	"errors"
	"fmt"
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
	// attempts go from the cheapest to the fullest, and then leave out the workloads, which must not cost a root its roles.
	attempts = []attempt{{outlines, outlines, false}, {outlines, outlines, true}, {everything, everything, true}, {outlines, nothing, true}}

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
	for _, a := range attempts {
		p = s.project(a)
		if !slices.ContainsFunc(p.origins, func(o origin) bool { return isOfInterest(o.kind) }) {
			return rbac.Objects{}, nil
		}
		var err error
		if result, err = p.run(ctx, s.release.Cache); err != nil {
			return rbac.Objects{}, err
		}
		if result.Failure == "" {
			if a.workloads == nothing {
				s.notes = append(s.notes, rbac.Note{Kind: rbac.Assumed, At: s.root.at(0), Text: "no workloads: the root builds only without them"})
			}
			for _, gap := range p.unread {
				s.addGap(gap)
			}
			return p.trace(result.Objects, s.root.at(0)), nil
		}
		if result.OverLimit {
			break
		}
	}
	s.fatal = &rbac.Gap{At: s.root.at(0), Content: p.content(), Reason: "kustomize cannot build this folder: " + p.explain(result.Failure)}
	return rbac.Objects{}, nil
}

func (p projection) run(ctx context.Context, cache *memo.Cache) (outcome, error) {
	key := memo.NewKey(append([]string{"kustomize build", version}, p.input...)...)
	result, err := memo.Do(cache, key, func() (outcome, error) {
		objects, err := Job.Call(ctx, p.input)
		if failure, ok := errors.AsType[*sandbox.Failure](err); ok && failure.Kind != sandbox.Stalled {
			return outcome{Failure: failure.Message, OverLimit: failure.Kind != sandbox.Refused && failure.Kind != sandbox.Crashed}, nil
		}
		return outcome{Objects: objects}, err
	})
	// A stall may be the machine's fault, so it is not remembered.
	if failure, ok := errors.AsType[*sandbox.Failure](err); ok {
		return outcome{Failure: failure.Message, OverLimit: true}, nil
	}
	return result, err
}

// content identifies all that a failed build would have read, the rules that bypass it included.
func (p projection) content() string {
	parts := slices.Clone(p.input)
	for _, o := range p.origins {
		parts = append(parts, o.body().outline)
	}
	return fmt.Sprintf("%x", memo.NewKey(parts...))
}

// explain cuts kustomize's error down to its cause, with the repository's paths in it.
func (p projection) explain(failure string) string {
	cause := inputPath.ReplaceAllStringFunc(errorChain.ReplaceAllString(failure, ""), func(name string) string {
		if i, err := strconv.Atoi(inputPath.FindStringSubmatch(name)[1]); err == nil && i < len(p.labels) {
			return p.labels[i]
		}
		return name
	})
	if cause = strings.Join(strings.Fields(cause), " "); len(cause) > maxReasonLength {
		return strings.ToValidUTF8(cause[:maxReasonLength], "") + "..."
	}
	return cause
}
