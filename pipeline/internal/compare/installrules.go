package compare

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// installRules say when an install of the later release is one of the earlier, the surest first. A rule sees only the
// installs that no earlier one matched, and takes the most alike first.
var installRules = []struct {
	name    string
	matches func(installPair) bool
}{
	{"same-id", installPair.sameID},
	{"same-name", func(p installPair) bool { return p.madeAlike() && p.now.Name == p.was.Name }},
	{"same-but-version", installPair.sameButVersion},
	{"same-file", installPair.shareFile},
	{"same-folder", installPair.sameFolder},
	{"built-from", installPair.buildsOther},
	{"moved", installPair.isMoved},
	{"renamed", installPair.isRenamed},
}

// newInstallRule is the reason for an install that no rule matches.
const newInstallRule = "new-install"

var versionInName = regexp.MustCompile(`v?\d+(\.\d+)+(-(alpha|beta|rc)[.\d]*)?|v\d+(alpha|beta)\d+`)

// installPair is an install of the later side with one of the earlier.
type installPair struct {
	later    *side
	now, was *access.Install
}

func (p installPair) sameID() bool {
	return p.later.InstallIDs != nil && p.later.InstallIDs[p.now.Number] == p.later.other.InstallIDs[p.was.Number]
}

func (p installPair) madeAlike() bool {
	return p.now.Channel == p.was.Channel && p.now.Profile == p.was.Profile
}

func (p installPair) sameButVersion() bool {
	return p.madeAlike() && versionInName.ReplaceAllString(p.now.Name, "") == versionInName.ReplaceAllString(p.was.Name, "")
}

// shareFile follows a file that was its folder's install and became one of several, and the reverse.
func (p installPair) shareFile() bool {
	return p.madeAlike() && slices.ContainsFunc(p.now.Sources, func(now *rbac.Source) bool {
		return len(now.Bindings) > 0 && slices.ContainsFunc(p.was.Sources, func(was *rbac.Source) bool {
			return was.Name == now.Name
		})
	})
}

// sameFolder follows a folder that gained or lost its kustomization, or an install that no longer shares its name.
func (p installPair) sameFolder() bool {
	isFiles := func(i *access.Install) bool { return i.Channel.Overlay || i.Channel.Verbatim }
	return p.now.Path == p.was.Path && (p.madeAlike() || isFiles(p.now) && isFiles(p.was))
}

// buildsOther follows a base that gets its first overlay or loses its last, and so ceases or begins to be an install.
func (p installPair) buildsOther() bool { return builds(p.now, p.was) || builds(p.was, p.now) }

func builds(overlay, base *access.Install) bool {
	isBuilt := func(b *access.Binding) bool {
		return tree.Within(b.At.Path, base.Path) && slices.ContainsFunc(overlay.Bindings, func(other *access.Binding) bool {
			return other.At.Path == b.At.Path
		})
	}
	return overlay.Channel.Overlay && (base.Channel.Overlay || base.Channel.Verbatim) &&
		slices.ContainsFunc(base.Bindings, isBuilt)
}

func (p installPair) isMoved() bool {
	return p.madeAlike() && path.Base(p.now.Path) == path.Base(p.was.Path) && p.likeness() >= halfAlike
}

// isRenamed leaves out overlays, which are much alike by nature: two of different names are two things.
func (p installPair) isRenamed() bool {
	return p.madeAlike() && !p.now.Channel.Overlay && p.likeness() > muchAlike
}

func (p installPair) likeness() float64 {
	return p.later.wirings[p.now].permissions(p.now).Likeness(p.later.other.wirings[p.was].permissions(p.was))
}

func (p installPair) evidence() string {
	if p.now.Name == p.was.Name {
		return ""
	}
	return fmt.Sprintf("%.0f%% like %s", 100*p.likeness(), p.was.Name)
}
