package fetch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const (
	maxChartSize = 32 << 20
	gzipMagic    = "\x1f\x8b"
)

// ChartArchive returns the .tgz of a version that ChartIndex listed, checked against its digest. It is downloaded
// once, and again only if the index says that it has changed.
func ChartArchive(ctx context.Context, cacheDir string, e Endpoint, v ChartVersion) (archive []byte, err error) {
	var secrets redactor
	entry := entryFor(cacheDir, e.URL)
	path := filepath.Join(entry.dir, hashKey(v.Name+"\x00"+v.Version)+".chart")
	err = entry.withLock(ctx, func() error {
		if cached, ok := v.readCached(path); ok {
			archive = cached
			return touch(path)
		}
		archive, err = v.download(ctx, e, &secrets)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(entry.dir, 0o700); err != nil {
			return err
		}
		return writeAtomically(path, append(v.checksum(archive), archive...))
	})
	if err != nil {
		return nil, secrets.wrap(fmt.Sprintf("download chart %q from", v.Name+"-"+v.Version), e.URL, err)
	}
	return archive, nil
}

// readCached reads a file that holds a checksum and then the archive.
func (v ChartVersion) readCached(path string) ([]byte, bool) {
	data, err := os.ReadFile(path)
	if err != nil || len(data) < sha256.Size {
		return nil, false
	}
	checksum, archive := data[:sha256.Size], data[sha256.Size:]
	return archive, bytes.Equal(checksum, v.checksum(archive))
}

func (v ChartVersion) download(ctx context.Context, e Endpoint, secrets *redactor) ([]byte, error) {
	if v.url == "" {
		return nil, errors.New("the index gives no URL for it")
	}
	if isOCI(v.url) {
		return nil, fmt.Errorf("it is in an OCI registry: name %s instead", Redact(v.url))
	}
	archive, err := download(ctx, e, v.url, maxChartSize, secrets)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(archive)
	hash := hex.EncodeToString(sum[:])
	if v.Digest != "" && hash != v.Digest {
		return nil, fmt.Errorf("its digest is %s, but the index says %s", hash, v.Digest)
	}
	if !bytes.HasPrefix(archive, []byte(gzipMagic)) {
		return nil, errors.New("the server answered with something that is not a gzip archive")
	}
	return archive, nil
}

// checksum covers the index entry too, so that it stops matching when the file is damaged or the version is
// published again.
func (v ChartVersion) checksum(archive []byte) []byte {
	revision := v.Digest
	if revision == "" {
		revision = v.Created.UTC().String()
	}
	sum := sha256.New()
	sum.Write([]byte(revision))
	sum.Write(archive)
	return sum.Sum(nil)
}
