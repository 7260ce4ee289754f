package inventory

import (
	"github.com/rbacledger/rbacledger/pipeline/internal/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/gocode"
	"github.com/rbacledger/rbacledger/pipeline/internal/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/kustomize"
	"github.com/rbacledger/rbacledger/pipeline/internal/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/markers"
	"github.com/rbacledger/rbacledger/pipeline/internal/olm"
	"github.com/rbacledger/rbacledger/pipeline/internal/sandbox"
)

// channels are all the ways of shipping RBAC that are read. An unreadable file is a gap of the first that wants it.
var channels = []channel.Channel{manifest.Channel, helm.Channel, kustomize.Channel, olm.Channel, gocode.Channel, markers.Channel}

// Jobs are the parts of the channels that run in the sandbox.
var Jobs = []sandbox.Handler{helm.Job, kustomize.Job}
