// Package olm reads the permissions that a ClusterServiceVersion asks the Operator Lifecycle Manager for.
package olm

import (
	"context"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// Channel reads ClusterServiceVersions. OLM makes up role names, so a role is named after its account.
var Channel = channel.Definition[file]{
	Channel: rbac.Channel{
		Name:          "olm",
		Precedence:    4,
		MatchOrder:    5,
		OneFile:       true,
		SelfContained: true,
		MergesRoles:   true,
	},
	Version: manifest.Version + memo.CodeVersion(2),
	Wants:   manifest.IsManifestName,
	Scan:    scan,
	Read:    read,
}

const kindCSV = "ClusterServiceVersion"

type file struct {
	rbac.Objects
	Notes []rbac.Note `json:",omitempty"`
}

func scan(_ string, content []byte) *file {
	content = tree.Text(content)
	if !search.Has(yamltext.WithoutNUL(content), kindCSV) {
		return nil
	}
	var all file
	for document := range yamltext.Split(content) {
		if !mayHoldPermissions(yamltext.WithoutNUL(document.Text)) {
			continue
		}
		found := parse(document.Text)
		all.Add(found.Placed("", document.LinesBefore))
		for _, note := range found.Notes {
			note.At.Line += document.LinesBefore
			all.Notes = append(all.Notes, note)
		}
	}
	if all.Empty() {
		return nil
	}
	return &all
}

func mayHoldPermissions(text []byte) bool {
	return search.Has(text, kindCSV) && search.Has(text, "verbs", "deploymentName") && yamltext.HasKind(text, kindCSV)
}

func read(_ context.Context, _ *channel.Release, files []channel.File[file]) (channel.Result, error) {
	var result channel.Result
	for _, f := range files {
		source := rbac.Source{
			Name:      f.Path,
			Path:      f.Path,
			Class:     f.Class,
			Generated: true,
			Objects:   f.Found.Placed(f.Path, 0),
		}
		for _, note := range f.Found.Notes {
			note.At.Path = f.Path
			source.Notes = append(source.Notes, note)
		}
		result.Sources = append(result.Sources, source)
	}
	return result, nil
}
