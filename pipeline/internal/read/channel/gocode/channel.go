// Package gocode reads the roles, bindings and accounts that Go code builds. It compiles and runs nothing.
package gocode

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// Channel reads composite literals of the RBAC types, and manifests inside strings.
var Channel = channel.Definition[scanned]{
	Channel: rbac.Channel{Name: "go", Precedence: 6, MatchOrder: 6, Code: true},
	Version: manifest.Version + memo.CodeVersion(11, "golang.org/x/mod", "k8s.io/apimachinery"),
	Wants:   wants,
	Scan:    scan,
	Read:    read,
}

// scanned is what a file may hold.
type scanned struct {
	RBAC, Workloads bool
	Embeds          []embedding `json:",omitempty"`
}

func wants(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && name[0] != '_' && name[0] != '.'
}

func scan(_ string, content []byte) *scanned {
	content = tree.Text(content)
	usesTypes := search.Has(content, "bac/v1") &&
		(search.Has(content, rbacPackage) && buildsRBAC(content) || search.Has(content, applyPackage, helperPackage))
	found := scanned{
		RBAC:      usesTypes || hasFilledLiteral(content, "ServiceAccount{") || holdsManifest(content),
		Workloads: search.Has(content, "k8s.io/api/") && buildsWorkload(content),
		Embeds:    embeddings(content),
	}
	if (found.RBAC || found.Workloads || found.Embeds != nil) && !isIgnoredFile(content) {
		return &found
	}
	return nil
}

// isIgnoredFile reports whether a file is never built,
// or is go-bindata's copy of files that are read in their own place.
func isIgnoredFile(content []byte) bool {
	for line := range bytes.Lines(content) {
		if bytes.HasPrefix(line, []byte("package ")) {
			break
		}
		isCopy := bytes.HasPrefix(line, []byte("// Code generated")) && bytes.Contains(line, []byte("go-bindata"))
		if isCopy || string(bytes.TrimSpace(line)) == "//go:build ignore" {
			return true
		}
	}
	return false
}

func buildsRBAC(code []byte) bool {
	hasLiteral := func(opening string) bool { return hasFilledLiteral(code, opening) }
	return search.Has(code, "PolicyRule", ".Rules =", ".RoleRef") ||
		slices.ContainsFunc([]string{"Role{", "RoleBinding{", "Subject{", "ServiceAccount{"}, hasLiteral)
}

func hasFilledLiteral(code []byte, opening string) bool {
	for _, end := range search.All(code, opening) {
		if !bytes.HasPrefix(code[end:], []byte("}")) {
			return true
		}
	}
	return false
}

func read(ctx context.Context, release *channel.Release, files []channel.File[scanned]) (channel.Result, error) {
	repo := newRepository(release)
	var pending []blob
	seen := map[blob]bool{}
	onlyWorkloads := map[blob]bool{}
	var embeds []*fileResult
	for _, f := range files {
		if !release.Counts(f.Class) {
			continue
		}
		if b := (blob{f.Path, f.Hash}); f.Found.RBAC || f.Found.Workloads {
			pending = append(pending, b)
			seen[b] = true
			onlyWorkloads[b] = !f.Found.RBAC
		}
		if gaps := absentEmbeds(release.Tree, f.Path, f.Found.Embeds); gaps != nil {
			embeds = append(embeds, &fileResult{path: f.Path, rest: rbac.Objects{Gaps: gaps}})
		}
	}
	var all []*fileResult
	for i := 0; i < len(pending) && ctx.Err() == nil; i++ {
		b := pending[i]
		key := memo.NewKey("go/readings", b.path, string(b.hash[:]))
		known, err := memo.Transient(release.Cache, key, func() (*resultCache, error) { return &resultCache{}, nil })
		if err != nil {
			return channel.Result{}, err
		}
		all = append(all, known.in(repo, b))
		// A file that only calls a helper has no literal of its own, yet its arguments complete the helper's.
		for _, caller := range repo.callers(path.Dir(b.path), all[i].helpers) {
			onlyWorkloads[caller] = false
			if !seen[caller] && release.Counts(release.Classify(caller.path)) {
				pending = append(pending, caller)
				seen[caller] = true
			}
		}
	}
	for i, r := range all {
		// A file that only builds workloads hides no grant if it cannot be read.
		if onlyWorkloads[pending[i]] && len(r.rest.Gaps) > 0 {
			all[i] = &fileResult{path: r.path}
		}
	}
	sources := assemble(repo, append(all, embeds...))
	for i := range sources {
		sources[i].Class = release.Classify(sources[i].Path)
	}
	return channel.Result{Sources: sources}, ctx.Err()
}
