package read

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/gitops"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/gocode"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/kustomize"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/markers"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/olm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/evidence"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

// channels are all the ways of shipping RBAC that are read. An unreadable file is a gap of the first that wants it.
var channels = []channel.Reader{manifest.Channel, helm.Channel, kustomize.Channel, olm.Channel, gocode.Channel,
	markers.Channel, gitops.Channel}

// readers are the channels, and those that pick the files of evidence in the same walk.
var readers = slices.Concat(channels, evidence.Readers)

// ChannelNamed returns the channel that a stored source names, and whether there is one.
func ChannelNamed(name string) (rbac.Channel, bool) { return channel.Named(channels, name) }

// Jobs are the parts of the channels that run in the sandbox.
var Jobs = []sandbox.Handler{helm.Job, kustomize.Job, kustomize.ObjectsJob}
