package fetch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

const largestIndex = 64 << 20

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
	Entries map[string][]struct {
		Version string   `yaml:"version"`
		Digest  string   `yaml:"digest"`
		Created string   `yaml:"created"`
		URLs    []string `yaml:"urls"`
		Removed bool     `yaml:"removed"`
	} `yaml:"entries"`
}

// ChartIndex lists the versions in a Helm repository's index.yaml, by name and then in the order of the index.
// The error matches ErrNoIndex when the URL serves no index.
func ChartIndex(ctx context.Context, e Endpoint) ([]ChartVersion, error) {
	var hidden secrets
	var versions []ChartVersion
	data, err := download(ctx, e, "", largestIndex, &hidden)
	if isNotFound(err) {
		err = fmt.Errorf("%w (%w)", ErrNoIndex, err)
	}
	if err == nil {
		versions, err = parseIndex(data)
	}
	return versions, hidden.hide("read the index of", e.URL, err)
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
			v := ChartVersion{Name: name, Version: entry.Version, Digest: strings.TrimPrefix(strings.ToLower(entry.Digest), "sha256:")}
			v.Created, _ = time.Parse(time.RFC3339, entry.Created)
			if len(entry.URLs) > 0 {
				v.url = entry.URLs[max(0, slices.IndexFunc(entry.URLs, func(u string) bool { return !isOCI(u) }))]
			}
			versions = append(versions, v)
		}
	}
	slices.SortStableFunc(versions, func(a, b ChartVersion) int { return cmp.Compare(a.Name, b.Name) })
	return versions, nil
}

// download gets a file by its address relative to the index; "" is the index itself.
func download(ctx context.Context, e Endpoint, address string, limit int64, hidden *secrets) (data []byte, err error) {
	repository, err := parseURL(e.URL)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoIndex, err)
	}
	if !isHTTP(repository) {
		return nil, fmt.Errorf("%w: one is served over https or http", ErrNoIndex)
	}
	client, err := newWebClient(repository, e.Access, hidden)
	if err != nil {
		return nil, err
	}
	defer client.close()
	u, err := resolveInRepository(client.home, address)
	if err != nil {
		return nil, err
	}
	hidden.addURL(u)
	err = e.withRetries(ctx, func(ctx context.Context) error {
		header := map[string][]string{}
		if address != "" {
			// Some servers label a .tgz as gzip-encoded; unpacking it on the way would break its digest.
			header["Accept-Encoding"] = []string{"identity"}
		}
		resp, err := client.do(ctx, u, header, nil)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if resp.ContentLength <= limit {
			data, err = io.ReadAll(io.LimitReader(resp.Body, limit+1))
		}
		if max(resp.ContentLength, int64(len(data))) > limit {
			return permanentf("larger than the limit of %d MiB", limit>>20)
		}
		return err
	})
	return data, err
}

func resolveInRepository(repository *url.URL, address string) (*url.URL, error) {
	index := repository
	if !strings.HasSuffix(index.Path, "/index.yaml") {
		index = index.JoinPath("index.yaml")
	}
	u, err := index.Parse(address)
	if err != nil || !isHTTP(u) {
		return nil, fmt.Errorf("the index gives %s, which is not an https or http URL", Redact(address))
	}
	if u.RawQuery == "" && sameServer(index, u) {
		u.RawQuery = index.RawQuery // a signed query opens the whole repository
	}
	return u, nil
}

func isOCI(address string) bool { return strings.HasPrefix(address, "oci://") }
