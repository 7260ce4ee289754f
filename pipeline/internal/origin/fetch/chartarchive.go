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

const largestChart = 32 << 20

// ChartArchive returns the .tgz of a version that ChartIndex listed, checked against its digest. It is downloaded
// once, and again only if the index says that it has changed.
func ChartArchive(ctx context.Context, cacheDir string, e Endpoint, v ChartVersion) (archive []byte, err error) {
	var hidden secrets
	entry := entryFor(cacheDir, e.URL)
	path := filepath.Join(entry.dir, keyOf(v.Name+"\x00"+v.Version)+".chart")
	err = entry.locked(ctx, func() error {
		if cached, err := os.ReadFile(path); err == nil && len(cached) >= sha256.Size {
			if archive = cached[sha256.Size:]; bytes.Equal(cached[:sha256.Size], v.seal(archive)) {
				return touch(path)
			}
		}
		if archive, err = v.download(ctx, e, &hidden); err != nil {
			return err
		}
		if err := os.MkdirAll(entry.dir, 0o700); err != nil {
			return err
		}
		return writeAtomically(path, append(v.seal(archive), archive...))
	})
	if err != nil {
		return nil, hidden.hide(fmt.Sprintf("download chart %q from", v.Name+"-"+v.Version), e.URL, err)
	}
	return archive, nil
}

func (v ChartVersion) download(ctx context.Context, e Endpoint, hidden *secrets) ([]byte, error) {
	if v.url == "" {
		return nil, errors.New("the index gives no URL for it")
	}
	if isOCI(v.url) {
		return nil, fmt.Errorf("it is in an OCI registry (%s), which is not supported: audit the chart's git repository instead", Redact(v.url))
	}
	archive, err := download(ctx, e, v.url, largestChart, hidden)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(archive)
	if got := hex.EncodeToString(sum[:]); v.Digest != "" && got != v.Digest {
		return nil, fmt.Errorf("its digest is %s, but the index says %s", got, v.Digest)
	}
	if !bytes.HasPrefix(archive, []byte{0x1f, 0x8b}) {
		return nil, errors.New("the server answered with something that is not a gzip archive")
	}
	return archive, nil
}

// seal heads a cached archive. It no longer fits when the file is damaged or the version was published anew.
func (v ChartVersion) seal(archive []byte) []byte {
	edition := v.Digest
	if edition == "" {
		edition = v.Created.UTC().String()
	}
	sum := sha256.New()
	sum.Write([]byte(edition))
	sum.Write(archive)
	return sum.Sum(nil)
}
