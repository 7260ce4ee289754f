package kustomize

import (
	"bytes"
	"maps"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

var (
	// setsPodField are the words of a change that may decide whether a pod is privileged or has a token.
	setsPodField = []string{"privileged", "erviceAccountToken"}
	// removesPodField are those of one that may take either away without naming it.
	removesPodField = []string{"securityContext", `"$patch"`, `"op":"remove"`, `"volumes":null`, `"projected":null`}
	tellingWords    = slices.Concat(setsPodField, removesPodField, slices.Collect(maps.Values(manifest.ContextWords)))
)

// optionalAttempts returns the builds that also tell Pod Security levels, token Secrets, and what patches do to the
// privileges and tokens of pods. Most roots have none of these, and need no such build.
func (s *scope) optionalAttempts() []attempt {
	words := s.wordsOfChanges()
	has := func(word string) bool { return words[word] }
	a := attempt{access: outlines, workloads: outlines, optional: true}
	for _, kind := range slices.Sorted(maps.Keys(manifest.ContextWords)) {
		isStated := func(o *object) bool { return o.kind == kind && o.authored.HasContext() }
		if slices.ContainsFunc(s.objects, isStated) || has(manifest.ContextWords[kind]) {
			a.context = append(a.context, kind)
		}
	}
	if slices.ContainsFunc(setsPodField, has) ||
		slices.ContainsFunc(removesPodField, has) && slices.ContainsFunc(s.objects, hasPodField) {
		a.workloads = everything
	}
	if a.workloads == outlines && len(a.context) == 0 {
		return nil
	}
	skipping := a
	skipping.skipOrphanPatches = true
	return []attempt{a, skipping}
}

// wordsOfChanges returns those of tellingWords that the root's labels, patches, replacements and transformers have.
func (s *scope) wordsOfChanges() map[string]bool {
	words := map[string]bool{}
	for _, in := range s.instances {
		maps.Copy(words, in.words)
		if len(in.replacements) > 0 {
			noteWords(words, encode(in.replacements))
		}
		for _, t := range in.transformers {
			noteWords(words, encode(t.settings))
			noteWords(words, encode(t.replacements))
		}
		for _, p := range in.allPatches() {
			maps.Copy(words, p.words)
		}
	}
	return words
}

func noteWords(words map[string]bool, change []byte) {
	// A JSON patch escapes the slash in a label's key.
	change = bytes.ReplaceAll(change, []byte("~1"), []byte("/"))
	// Hardening patches often say this. It matters only where a pod is privileged, and then removesPodField finds it.
	change = bytes.ReplaceAll(change, []byte(`"privileged":false`), nil)
	for _, word := range tellingWords {
		if search.Has(change, word) {
			words[word] = true
		}
	}
}

func hasPodField(o *object) bool {
	return slices.ContainsFunc(o.authored.Workloads, func(w rbac.Workload) bool { return w.Privileged || w.Token != "" })
}

// restorePods gives a workload that was built from its outline what its file says of privileges and tokens.
func (o origin) restorePods(built []rbac.Workload) {
	i := slices.IndexFunc(o.authored.Workloads, func(w rbac.Workload) bool { return w.Ref == o.ref() })
	if i < 0 || o.whole {
		return
	}
	for j := range built {
		built[j].Token, built[j].Privileged = o.authored.Workloads[i].Token, o.authored.Workloads[i].Privileged
	}
}
