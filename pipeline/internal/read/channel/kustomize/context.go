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
)

// optionalAttempts returns the builds that also tell Pod Security levels, token Secrets, and what patches do to the
// privileges and tokens of pods. Most roots have none of these, and need no such build.
func (s *scope) optionalAttempts() []attempt {
	changes := s.changesAsText()
	a := attempt{access: outlines, workloads: outlines, optional: true}
	for _, kind := range slices.Sorted(maps.Keys(manifest.ContextWords)) {
		isStated := func(o *object) bool { return o.kind == kind && o.authored.HasContext() }
		if slices.ContainsFunc(s.objects, isStated) || search.Has(changes, manifest.ContextWords[kind]) {
			a.context = append(a.context, kind)
		}
	}
	// Hardening patches often say this. It matters only where a pod is privileged, and then removesPodField finds it.
	if search.Has(bytes.ReplaceAll(changes, []byte(`"privileged":false`), nil), setsPodField...) ||
		slices.ContainsFunc(s.objects, hasPodField) && search.Has(changes, removesPodField...) {
		a.workloads = everything
	}
	if a.workloads == outlines && len(a.context) == 0 {
		return nil
	}
	skipping := a
	skipping.skipOrphanPatches = true
	return []attempt{a, skipping}
}

// changesAsText spells the root's labels, patches, replacements and transformers, to be searched for a word.
func (s *scope) changesAsText() []byte {
	var text bytes.Buffer
	for _, in := range s.instances {
		text.Write(encode(in.settings))
		text.Write(encode(in.replacements))
		for _, t := range in.transformers {
			text.Write(encode(t.settings))
			text.Write(encode(t.replacements))
		}
		for _, p := range in.allPatches() {
			for _, m := range p.merges {
				text.WriteString(m.whole)
			}
			for _, o := range p.operations {
				text.Write(o.whole)
			}
		}
	}
	// A JSON patch escapes the slash in a label's key.
	return bytes.ReplaceAll(text.Bytes(), []byte("~1"), []byte("/"))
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
