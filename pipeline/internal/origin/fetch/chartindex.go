package fetch

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

const maxIndexSize = 64 << 20

// entriesKey tells a broken index from a page that is none.
var entriesKey = regexp.MustCompile(`(?m)^entries:|^\s*\{[^<]*"entries"\s*:`)

// ChartVersion is one packaged chart of a Helm repository.
type ChartVersion struct {
	Name, Version string
	Digest        string    // SHA-256 in lower-case hex; empty if the index gives none
	Created       time.Time // zero if the index gives none
	url           string    // as the index spells it
}

type chartIndex struct {
	Entries map[string][]indexEntry `yaml:"entries"`
}

type indexEntry struct {
	Version string   `yaml:"version"`
	Digest  string   `yaml:"digest"`
	Created string   `yaml:"created"`
	URLs    []string `yaml:"urls"`
	Removed bool     `yaml:"removed"`
}

// ChartIndex lists the versions in a Helm repository's index.yaml, by name and then in the order of the index.
// The error matches ErrNoIndex when the URL serves no index.
func ChartIndex(ctx context.Context, e Endpoint) ([]ChartVersion, error) {
	var secrets redactor
	var versions []ChartVersion
	data, err := download(ctx, e, "", maxIndexSize, &secrets)
	if isNotFound(err) {
		err = fmt.Errorf("%w (%w)", ErrNoIndex, err)
	}
	if err == nil {
		versions, err = parseIndex(data)
	}
	return versions, secrets.wrap("read the index of", e.URL, err)
}

func parseIndex(data []byte) ([]ChartVersion, error) {
	if !entriesKey.Match(data) {
		return nil, fmt.Errorf("%w: the server answered with something else", ErrNoIndex)
	}
	var index chartIndex
	if err := yaml.Unmarshal(data, &index); err != nil {
		return nil, fmt.Errorf("index.yaml: %w", err)
	}
	var versions []ChartVersion
	for name, entries := range index.Entries {
		seen := map[string]bool{}
		for _, entry := range entries {
			// Of two entries for one version, Helm installs the first.
			if entry.Version == "" || entry.Removed || seen[entry.Version] {
				continue
			}
			seen[entry.Version] = true
			versions = append(versions, entry.chartVersion(name))
		}
	}
	slices.SortStableFunc(versions, func(a, b ChartVersion) int { return cmp.Compare(a.Name, b.Name) })
	return versions, nil
}

func (e indexEntry) chartVersion(name string) ChartVersion {
	created, _ := time.Parse(time.RFC3339, e.Created)
	return ChartVersion{
		Name:    name,
		Version: e.Version,
		Digest:  strings.TrimPrefix(strings.ToLower(e.Digest), "sha256:"),
		Created: created,
		url:     preferredURL(e.URLs),
	}
}

// preferredURL returns the first URL that is not in an OCI registry, or else the first.
func preferredURL(urls []string) string {
	for _, url := range urls {
		if !isOCI(url) {
			return url
		}
	}
	if len(urls) == 0 {
		return ""
	}
	return urls[0]
}

// Registry returns the address of a version that the index places in an OCI registry, or "".
func (v ChartVersion) Registry() string {
	if isOCI(v.url) {
		return Redact(v.url)
	}
	return ""
}

func isOCI(address string) bool { return strings.HasPrefix(address, "oci://") }
