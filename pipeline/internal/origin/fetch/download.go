package fetch

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// download gets a file by its address relative to the index; "" is the index itself.
func download(ctx context.Context, e Endpoint, address string, limit int64, secrets *redactor) ([]byte, error) {
	repository, err := parseURL(e.URL)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoIndex, err)
	}
	if !isHTTP(repository) {
		return nil, fmt.Errorf("%w: one is served over https or http", ErrNoIndex)
	}
	client, err := newHTTPClient(repository, e.Access, secrets)
	if err != nil {
		return nil, err
	}
	defer client.close()
	u, err := resolveInRepository(client.baseURL, address)
	if err != nil {
		return nil, err
	}
	if err := e.within(u); err != nil {
		return nil, err
	}
	client.allow = e.Allow
	secrets.addURL(u)
	header := http.Header{}
	if address != "" {
		// Some servers label a .tgz as gzip-encoded; unpacking it on the way would change its hash.
		header.Set("Accept-Encoding", "identity")
	}
	var data []byte
	err = e.withRetries(ctx, func(ctx context.Context) error {
		resp, err := client.do(ctx, u, header, nil)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		data, err = readBody(resp, limit)
		return err
	})
	return data, err
}

func readBody(resp *http.Response, limit int64) ([]byte, error) {
	if resp.ContentLength <= limit {
		data, err := io.ReadAll(io.LimitReader(resp.Body, limit+1))
		if int64(len(data)) <= limit {
			return data, err
		}
	}
	return nil, permanentf("larger than the limit of %d MiB", limit>>20)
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
		u.RawQuery = index.RawQuery // a signed query is valid for the whole repository
	}
	return u, nil
}
