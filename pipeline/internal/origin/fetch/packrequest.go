package fetch

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

// newPackRequest asks for the objects that wants reach and haves do not.
func newPackRequest(capabilities *capability.List, wants, haves []plumbing.Hash) (*packp.UploadPackRequest, error) {
	req := packp.NewUploadPackRequestFromCapabilities(capabilities)
	req.Wants, req.Haves = wants, haves
	req.Capabilities.Delete(capability.ThinPack) // go-git cannot index one
	if capabilities.Supports(capability.NoProgress) {
		return req, req.Capabilities.Set(capability.NoProgress)
	}
	return req, nil
}

// requestPack sends the request in one round, and returns the pack as it arrives.
func requestPack(ctx context.Context, s session, req *packp.UploadPackRequest) (io.Reader, error) {
	var body bytes.Buffer
	if err := req.UploadRequest.Encode(&body); err != nil {
		return nil, err
	}
	if err := req.UploadHaves.Encode(&body, false); err != nil {
		return nil, err
	}
	if err := pktline.NewEncoder(&body).EncodeString("done\n"); err != nil {
		return nil, err
	}
	answer, err := s.request(ctx, body.Bytes())
	if err != nil {
		return nil, err
	}
	reader := bufio.NewReaderSize(answer, 64<<10)
	if err := new(packp.ServerResponse).Decode(reader, false); err != nil {
		return nil, fmt.Errorf("read the server's answer: %w", err)
	}
	switch {
	case req.Capabilities.Supports(capability.Sideband64k):
		return sideband.NewDemuxer(sideband.Sideband64k, reader), nil
	case req.Capabilities.Supports(capability.Sideband):
		return sideband.NewDemuxer(sideband.Sideband, reader), nil
	}
	return reader, nil
}
