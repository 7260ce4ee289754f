package kustomize

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// withFeeds makes each gap's content cover what feeds it. What the root does to RBAC applies to unread objects too, and
// an unread patch or plugin works on the root's roles and bindings. Images and labels are left out, as they change with
// every release.
func (s *scope) withFeeds(gaps []rbac.Gap) []rbac.Gap {
	if len(gaps) == 0 {
		return nil
	}
	edits, objects := s.edits(), sync.OnceValue(s.grants)
	gaps = slices.Clone(gaps)
	for i, gap := range gaps {
		feeds := edits
		if s.changingGaps[gap] {
			feeds = slices.Concat(edits, objects())
		}
		if gap.Content == "" {
			entry, _, _ := s.release.Tree.Lookup(gap.At.Path) // the reason tells gaps without a file apart
			gap.Content = entry.Hash.String() + gap.Reason
		}
		// The content of a missing object is its hash, by which a sync looks for it.
		if len(feeds) > 0 && !gap.Missing {
			gaps[i].Content = hashOf(append([]string{gap.Content}, feeds...))
		}
	}
	return gaps
}

// edits returns all that the root's layers may do to an account, a role or a binding.
func (s *scope) edits() []string {
	var edits []string
	for _, in := range s.instances {
		if in.Namespace+in.NamePrefix+in.NameSuffix != "" {
			edits = append(edits, in.Namespace, in.NamePrefix, in.NameSuffix)
		}
		for _, p := range in.allPatches() {
			if p.mayReachAccess() {
				edits = append(edits, p.hash.String(), string(encode(p.target)))
			}
		}
		replacements := slices.Clone(in.replacements)
		for _, t := range in.transformers {
			replacements = append(replacements, t.replacements...)
			if kind := t.settings.text("kind"); strings.Contains(kind, "fix") || strings.HasPrefix(kind, "Namespace") {
				edits = append(edits, string(encode(t.settings)))
			}
		}
		for _, r := range replacements {
			if slices.ContainsFunc(r.Targets, selectsAccess) {
				edits = append(edits, string(encode(r)))
			}
		}
	}
	return edits
}

func (p *patch) mayReachAccess() bool {
	if p.target != nil {
		return matchesAny(p.target.Kind, accessKinds)
	}
	return slices.ContainsFunc(p.merges, func(m merge) bool { return slices.Contains(accessKinds, m.kind) })
}

func selectsAccess(target *types.TargetSelector) bool {
	return target != nil && target.Select != nil && matchesAny(target.Select.Kind, accessKinds)
}

func (s *scope) grants() []string {
	var grants []string
	for _, o := range s.objects {
		if slices.Contains(manifest.RBACKinds, o.kind) {
			grants = append(grants, grantsOf(o.authored))
		}
	}
	return grants
}

// grantsOf spells roles and bindings without their places, comments and labels.
func grantsOf(objects rbac.Objects) string {
	var text strings.Builder
	for _, role := range objects.Roles {
		fmt.Fprintln(&text, role.Ref, role.Selectors)
		for _, rule := range role.Rules {
			fmt.Fprintf(&text, "%q\n", [][]string{rule.Groups, rule.Resources, rule.Names, rule.URLs, rule.Verbs})
		}
	}
	for _, binding := range objects.Bindings {
		fmt.Fprintln(&text, binding.Ref, binding.Role, binding.Subjects)
	}
	return text.String()
}

// hashOfNamed hashes a kustomization that cannot be loaded, with every file and kustomization that a word of it names.
func hashOfNamed(t tree.Tree, kustomization string) string {
	var hashes []string
	files := []string{kustomization}
	for i := 0; i < len(files) && i < maxLayers; i++ {
		entry, _, _ := t.Lookup(files[i]) // a file that cannot be read has no words, and perhaps no hash
		hashes = append(hashes, entry.Hash.String())
		if !IsFileName(path.Base(files[i])) {
			continue
		}
		text, _ := t.ReadText(files[i])
		isBorder := func(r rune) bool { return strings.ContainsRune(" \t\r\n\"',[]{}", r) }
		for word := range strings.FieldsFuncSeq(string(text), isBorder) {
			for _, name := range append([]string{"."}, fileNames...) {
				entry, named, err := t.Lookup(path.Join(path.Dir(files[i]), word, name))
				if err == nil && entry.Kind == tree.File && len(files) < maxLayers && !slices.Contains(files, named) {
					files = append(files, named)
				}
			}
		}
	}
	return hashOf(hashes)
}

func hashOf(parts []string) string { return fmt.Sprintf("%x", memo.NewKey(parts...).String()) }
