package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const (
	chartFile        = "Chart.yaml"
	chartTemplate    = "Chart.template.yaml"
	requirementsFile = "requirements.yaml"
	chartLock        = "Chart.lock"
	requirementsLock = "requirements.lock"
	valuesFile       = "values.yaml"
	libraryType      = "library"

	// maxExpanded is Helm's own limit on an archive.
	maxExpanded     = 100 << 20
	maxMetadataSize = 1 << 20
)

var errNoChart = errors.New("the archive holds no " + chartFile)

// identity is what a Chart.yaml or an archive says of itself.
// It is empty for one that cannot be read: the render says why.
type identity struct {
	Name    string `json:",omitempty"`
	Version string `json:",omitempty"`
	Library bool   `json:",omitempty"`
}

// Identify returns the name and version of a packaged chart, reading no further than its Chart.yaml.
func Identify(archive []byte) (name, version string, err error) {
	id, err := identifyArchive(archive)
	if err == nil && (id.Name == "" || id.Version == "") {
		err = errors.New("the archive's " + chartFile + " lacks a name or a version")
	}
	return id.Name, id.Version, err
}

func isChart(name string) bool { return name == chartFile || name == chartTemplate || isArchive(name) }

func isArchive(name string) bool { return strings.EqualFold(path.Ext(name), ".tgz") }

func identifyArchive(archive []byte) (identity, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return identity{}, fmt.Errorf("the archive cannot be read: %w", err)
	}
	bounded := &io.LimitedReader{R: unzipped, N: maxExpanded}
	for files := tar.NewReader(bounded); ; {
		header, err := files.Next()
		switch {
		case bounded.N == 0:
			return identity{}, fmt.Errorf("the archive expands past the limit of %d MiB", maxExpanded>>20)
		case errors.Is(err, io.EOF):
			return identity{}, errNoChart
		case err != nil:
			return identity{}, fmt.Errorf("the archive cannot be read: %w", err)
		}
		_, name, _ := strings.Cut(strings.ReplaceAll(header.Name, "\\", "/"), "/")
		if path.Clean(name) == chartFile {
			content, err := io.ReadAll(io.LimitReader(files, maxMetadataSize+1))
			if err != nil {
				return identity{}, fmt.Errorf("the archive cannot be read: %w", err)
			}
			return identify(content)
		}
	}
}

func identify(content []byte) (identity, error) {
	metadata, err := parseMetadata(tree.Text(content))
	if err != nil {
		return identity{}, fmt.Errorf("%s cannot be read: %w", chartFile, err)
	}
	return identityOf(metadata), nil
}

func identityOf(m *chart.Metadata) identity {
	return identity{m.Name, m.Version, m.Type == libraryType}
}

// briefMetadata is what the parent needs of a Chart.yaml, a lock file or a requirements.yaml.
type briefMetadata struct {
	identity
	dependencies []*chart.Dependency
}

// metadataOf returns nothing for a file that cannot be read. The render says why.
func metadataOf(release *channel.Release, hash tree.Hash) briefMetadata {
	key := memo.NewKey("helm metadata", string(hash[:]))
	brief, _ := memo.Transient(release.Cache, key, func() (briefMetadata, error) {
		text, err := release.Tree.Text(hash)
		if err != nil {
			return briefMetadata{}, err
		}
		metadata, err := parseMetadata(text)
		if err != nil {
			return briefMetadata{}, err
		}
		return briefMetadata{identityOf(metadata), metadata.Dependencies}, nil
	})
	return brief
}

// parseMetadata reads a Chart.yaml or a requirements.yaml, in which a release tool may have placeholders to fill.
func parseMetadata(content []byte) (*chart.Metadata, error) {
	if len(content) > maxMetadataSize {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxMetadataSize>>20)
	}
	if yamltext.HasNUL(content) {
		return nil, yamltext.ErrNUL
	}
	masked := yamltext.Mask(content)
	if err := yamltext.CheckSize(masked.Text); err != nil {
		return nil, err
	}
	var metadata chart.Metadata
	if err := yaml.Unmarshal(masked.Text, &metadata); err != nil {
		return nil, err
	}
	name := metadata.Name
	if masked.Restore(name) != name || strings.Contains(name, "/") || strings.Trim(name, ".") == "" {
		metadata.Name = ""
	}
	metadata.Version = masked.Restore(metadata.Version)
	metadata.Dependencies = slices.DeleteFunc(metadata.Dependencies, func(d *chart.Dependency) bool { return d == nil })
	return &metadata, nil
}

// loadMetadata is parseMetadata for a render, which reads the same files release after release.
func loadMetadata(text string) (*chart.Metadata, error) {
	metadata, err := metadataIn(text)()
	if err != nil {
		return nil, err
	}
	return copyMetadata(metadata), nil
}

var metadataIn = sandbox.Remember(func(text string) func() (*chart.Metadata, error) {
	return sync.OnceValues(func() (*chart.Metadata, error) { return parseMetadata([]byte(text)) })
})

// folderName names a chart whose Chart.yaml does not.
func folderName(dir string) string {
	if name := path.Base(dir); name != "." {
		return name
	}
	return "chart"
}
